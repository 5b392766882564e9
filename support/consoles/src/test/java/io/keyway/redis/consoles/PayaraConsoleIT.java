package io.keyway.redis.consoles;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static io.keyway.redis.consoles.Chromium.screenshot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Locator;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.GlassFish;
import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.RedisServer;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** The steps build on each other, as the manual's do. */
@TestInstance(PER_CLASS)
@TestMethodOrder(OrderAnnotation.class)
class PayaraConsoleIT {
  private static final Path HOME = Path.of(System.getProperty("payara.home"));
  private static final String PASSED = "Ping Succeeded";

  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final RedisServer secured = RedisServer.builder().tls().start();
  @AutoClose private GlassFish server;
  @AutoClose private Chromium browser;
  private PayaraConsole console;

  @BeforeAll
  void start() {
    server =
        GlassFish.start(
            HOME, Chromium.PROJECT, "-XX:TieredStopAtLevel=1", "-Dredis.url=" + redis.url());
    server.deployAdapter();
    browser = new Chromium(new Browser.NewPageOptions());
    console = new PayaraConsole(browser.page(), server.consoleUrl());
  }

  @AfterEach
  void finishStep(TestInfo step) throws Exception {
    browser.finish(step, server.log());
  }

  @Test
  @Order(1)
  void aNewPoolsPingReachesRedis() {
    console.fillPoolForm("sessions");
    screenshot("payara-new-pool", console.element("generalPropertySheet"));
    console.finishPool(Map.of("url", redis.url() + "/1", "commandTimeout", "2s"));
    console.addResource("eis/sessions", "sessions");
    assertThat(server.asadmin("list-connector-resources")).contains("eis/sessions");

    long pings = redis.countCommandCalls("ping");
    assertThat(console.ping("sessions")).containsText(PASSED);
    assertThat(redis.countCommandCalls("ping")).isGreaterThan(pings);
  }

  @Test
  @Order(2)
  void eachMistakeGivesItsCause() {
    console.addPool(
        "trial", Map.of("url", "redis://" + Loopback.HOST + ":" + Loopback.findFreePort()));
    assertThat(console.ping("trial")).containsText("Connection refused");

    console.change("trial", "url", secured.url().replace("//", "//shop:s3cret@"));
    assertThat(console.ping("trial")).containsText("certificate");

    console.change("trial", "tlsCertificateAuthority", Certificates.authority().toString());
    Locator result = console.ping("trial");
    assertThat(result).containsText("WRONGPASS");
    screenshot("payara-failed", result);

    secured.call("ACL", "SETUSER", "shop", "on", ">s3cret", "+@all");
    assertThat(console.ping("trial")).containsText(PASSED);

    console.change("trial", "commandTimeout", "2");
    assertThat(console.ping("trial")).containsText("commandTimeout must be");
  }

  @Test
  @Order(3)
  void theDefaultFactoryTakesAProperty() {
    assertThat(console.ping("redis")).containsText(PASSED);
    console.change("redis", "username", "nobody");
    assertThat(console.ping("redis")).containsText("WRONGPASS");
  }

  @Test
  @Order(4)
  void thePingFailsOnceRedisStops() {
    assertThat(console.ping("sessions")).containsText(PASSED);
    redis.stop();
    assertThat(console.ping("sessions")).containsText("Connection refused");
  }
}
