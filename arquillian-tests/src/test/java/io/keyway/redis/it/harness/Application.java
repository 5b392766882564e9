package io.keyway.redis.it.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;

/** An application that a test deploys and undeploys itself, and calls over HTTP. */
public final class Application implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final String name;

  private Application(String name) {
    this.name = name;
  }

  /** Deploys the archive. Its web module must have the archive's name as its context root. */
  public static Application deploy(Archive<?> archive) {
    try (InputStream bytes = archive.as(ZipExporter.class).exportAsInputStream()) {
      ServerEnvironment.server().deploy(archive.getName(), bytes.readAllBytes());
      return new Application(archive.getName());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String contextRoot() {
    return Archives.withoutExtension(name);
  }

  /** Returns the body that a path under the context root answers with. */
  public String get(String path) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(
                ServerEnvironment.server().address().resolve(contextRoot() + "/" + path))
            .timeout(Duration.ofMinutes(1))
            .build();
    return HTTP.send(request, BodyHandlers.ofString()).body();
  }

  @Override
  public void close() {
    ServerEnvironment.server().undeploy(name);
  }
}
