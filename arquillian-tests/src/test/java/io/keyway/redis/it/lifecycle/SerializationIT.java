package io.keyway.redis.it.lifecycle;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.WildFly;
import io.keyway.redis.it.app.Factories;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Injected objects and factories resolve their names wherever they are deserialized. */
@ArquillianTest
@Tag("portable")
@RunAsClient
class SerializationIT {
  private static final String DISTRIBUTABLE =
      """
      <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0"><distributable/></web-app>
      """;

  @AutoClose
  private final HttpClient browser =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .cookieHandler(new CookieManager())
          .build();

  @Test
  void objectsWorkAfterTheAdapterAndTheApplicationAreRedeployed() throws Exception {
    try (Application first = Application.deploy(createWar())) {
      assertThat(first.get("serial/store?factory=eis/redis")).isEqualTo("stored");
      assertThat(first.get("serial/file")).contains("java.io.File is not allowed");
    }
    ServerEnvironment.redeployAdapter(redis().url());

    try (Application second = Application.deploy(createWar())) {
      assertThat(second.get("serial/use")).isEqualTo("2");
    }
  }

  @Test
  void theCodecAllowsTheClassesOfAnEarsLibrary() throws Exception {
    WebArchive war =
        ShrinkWrap.create(WebArchive.class, "serial.war")
            .addClasses(SerializingServlet.class, SessionCounter.class);
    JavaArchive library =
        ShrinkWrap.create(JavaArchive.class, "model.jar").addClass(SerialState.class);
    var ear =
        ShrinkWrap.create(EnterpriseArchive.class, "serial.ear")
            .addAsLibrary(Archives.cdiJar())
            .addAsLibrary(library)
            .addAsModule(war);

    try (Application application = Application.deploy(ear)) {
      assertThat(application.get("serial/store?factory=" + Factories.ONE_LEASE))
          .isEqualTo("stored");
      assertThat(application.get("serial/use")).isEqualTo("2");
    }
  }

  @Test
  @Tag("wildfly")
  void theAllowListComesFromMicroProfileConfig() throws Exception {
    var properties = new StringAsset("keyway.serialization.allow=java.io.File");
    var war = createWar().addAsResource(properties, "META-INF/microprofile-config.properties");

    try (Application application = Application.deploy(war)) {
      assertThat(application.get("serial/file")).isEqualTo("allowed");
    }
  }

  @Test
  @Tag("wildfly")
  void aDistributableSessionSurvivesARedeployOfTheAdapter() throws Exception {
    String url = ServerEnvironment.server().address() + "serial/serial/session";
    try (var _ = Application.deploy(createWar())) {
      assertThat(get(url)).isEqualTo("1");
    }
    ServerEnvironment.redeployAdapter(redis().url());

    try (var _ = Application.deploy(createWar())) {
      assertThat(get(url)).isEqualTo("2");
    }
  }

  @Test
  @Tag("wildfly")
  @Tag("crashes")
  void objectsWorkOnAnotherNodeAndASessionSurvivesARestart(@TempDir Path directory)
      throws Exception {
    try (Application first = Application.deploy(createWar())) {
      assertThat(first.get("serial/store?factory=eis/redis")).isEqualTo("stored");
    }
    Path war = directory.resolve("serial.war");
    createWar().as(ZipExporter.class).exportTo(war.toFile());

    try (WildFly node =
        WildFly.at(Path.of(System.getProperty("keyway.server.home")))
            .deploy(ServerEnvironment.adapterFile(), war)
            .property("redis.url", redis().url())
            .javaOptions("-XX:TieredStopAtLevel=1")
            .start()) {
      String url = URI.create(node.url()).resolve("/serial/serial/").toString();
      assertThat(get(url + "use")).isEqualTo("2");
      assertThat(get(url + "session")).isEqualTo("1");

      node.shutDown();
      node.restart();

      assertThat(get(url + "session")).isEqualTo("2");
    }
  }

  private static WebArchive createWar() {
    return Archives.war("serial", SerialState.class, SerializingServlet.class, SessionCounter.class)
        .setWebXML(new StringAsset(DISTRIBUTABLE));
  }

  private String get(String url) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(url)).timeout(Duration.ofMinutes(1)).build();
    return browser.send(request, BodyHandlers.ofString()).body();
  }
}
