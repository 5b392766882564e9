package io.keyway.redis.it.harness;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jboss.arquillian.container.spi.client.container.ContainerConfiguration;
import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.container.spi.client.container.LifecycleException;
import org.jboss.arquillian.container.spi.client.protocol.ProtocolDescription;
import org.jboss.arquillian.container.spi.client.protocol.metadata.HTTPContext;
import org.jboss.arquillian.container.spi.client.protocol.metadata.ProtocolMetaData;
import org.jboss.arquillian.container.spi.client.protocol.metadata.Servlet;
import org.jboss.arquillian.protocol.servlet5.ServletMethodExecutor;
import org.jboss.shrinkwrap.api.Archive;

/**
 * Lets Arquillian run tests inside a {@link FixtureServer}. Payara's own adapter speaks the servlet
 * API from before Jakarta EE 9, and Liberty's cannot show an application a resource adapter.
 */
public final class FixtureContainer
    implements DeployableContainer<FixtureContainer.EmptyConfiguration> {
  /** There is nothing to configure. */
  public static final class EmptyConfiguration implements ContainerConfiguration {
    @Override
    public void validate() {}
  }

  @Override
  public Class<EmptyConfiguration> getConfigurationClass() {
    return EmptyConfiguration.class;
  }

  @Override
  public ProtocolDescription getDefaultProtocol() {
    return new ProtocolDescription("Servlet 5.0");
  }

  @Override
  public void start() {
    server().start();
  }

  /** Keeps the server's log, since stopping it deletes its directory. */
  @Override
  public void stop() throws LifecycleException {
    try {
      Files.writeString(Path.of(System.getProperty("keyway.server.home") + ".log"), server().log());
    } catch (IOException e) {
      throw new LifecycleException("The server's log could not be kept", e);
    } finally {
      server().stop();
    }
  }

  @Override
  public ProtocolMetaData deploy(Archive<?> archive) {
    String root = Application.deploy(archive).contextRoot();
    URI address = server().address();
    return new ProtocolMetaData()
        .addContext(
            new HTTPContext(address.getHost(), address.getPort())
                .add(new Servlet(ServletMethodExecutor.ARQUILLIAN_SERVLET_NAME, root)));
  }

  @Override
  public void undeploy(Archive<?> archive) {
    server().undeploy(archive.getName());
  }

  private static FixtureServer server() {
    return (FixtureServer) ServerEnvironment.server();
  }
}
