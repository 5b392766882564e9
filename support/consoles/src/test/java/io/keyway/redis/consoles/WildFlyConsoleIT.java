package io.keyway.redis.consoles;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static io.keyway.redis.consoles.Chromium.screenshot;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.UUID;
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
class WildFlyConsoleIT {
  private static final Path HOME = Path.of(System.getProperty("wildfly.home"));
  private static final Path ARCHIVE = Chromium.PROJECT.resolve("connector-rar/target/redis.rar");

  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final RedisServer secured = RedisServer.builder().tls().start();
  @AutoClose private WildFly server;
  @AutoClose private Chromium browser;
  private Page page;
  private WildFlyConsole console;

  @BeforeAll
  void start() throws Exception {
    String password = UUID.randomUUID().toString();
    byte[] login = ("admin:ManagementRealm:" + password).getBytes(UTF_8);
    Files.writeString(
        HOME.resolve("standalone/configuration/mgmt-users.properties"),
        "#$REALM_NAME=ManagementRealm$\nadmin="
            + HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(login)));
    server =
        WildFly.at(HOME)
            .deploy(ARCHIVE)
            .property("redis.url", redis.url())
            .javaOptions("-XX:TieredStopAtLevel=1")
            .start();
    browser = new Chromium(new Browser.NewPageOptions().setHttpCredentials("admin", password));
    page = browser.page();
    console = new WildFlyConsole(page, "http://" + Loopback.HOST + ":" + server.managementPort());
  }

  @AfterEach
  void finishStep(TestInfo step) throws Exception {
    browser.finish(step, server.log());
  }

  @Test
  @Order(1)
  void poolsAreAdded() {
    Locator properties =
        console.fillPoolForm("sessions", "url=" + redis.url() + "/1", "commandTimeout=2s");
    screenshot("wildfly-properties", properties);
    console.savePool();
    console.addPool("host", "url=redis://" + Loopback.HOST + ":" + Loopback.findFreePort());
    console.addPool("password", "url=" + redis.url(), "username=shop", "password=s3cret");
    console.addPool("certificate", "url=" + secured.url());
    console.addPool(
        "trusted",
        "url=" + secured.url() + "?sharedCommands=JSON.GET,JSON.SET&database=2",
        "tlsCertificateAuthority=" + Certificates.authority());
    console.addPool("default", "urlFromEnvironment=true");
    console.reload("successfully reloaded");
  }

  @Test
  @Order(2)
  void theTestReachesRedis() {
    long pings = redis.countCommandCalls("ping");
    Locator outcome = console.test("sessions");
    assertThat(outcome).containsText("Passed: " + redis.address() + "/1 answered PING");
    assertThat(redis.countCommandCalls("ping")).isGreaterThan(pings);
    screenshot("wildfly-passed", page.locator("ol.breadcrumb:visible"), outcome);
    assertThat(console.test("trusted")).containsText("/2 answered PING");
  }

  @Test
  @Order(3)
  void eachMistakeGivesItsCause() {
    assertThat(console.test("host")).containsText("Connection refused");
    assertThat(console.test("password")).containsText("WRONGPASS");
    Locator outcome = console.test("certificate");
    assertThat(outcome).containsText("certificate");
    screenshot("wildfly-failed", outcome);
  }

  @Test
  @Order(4)
  void theDefaultFactoryTakesASystemProperty() {
    console.addSystemProperty("keyway.default.database", "5");
    console.replaceAdapter(ARCHIVE);
    assertThat(console.findNotifications()).containsText("replaced");
    assertThat(console.test("default")).containsText(redis.address() + "/5 answered");
  }

  @Test
  @Order(5)
  void theTestFailsOnceRedisStops() {
    assertThat(console.test("sessions")).containsText("Passed");
    redis.stop();
    assertThat(console.test("sessions")).containsText("Connection refused");
  }

  @Test
  @Order(6)
  void aMistypedValueIsExplained() {
    console.addPool("mistyped", "url=" + redis.url(), "commandTimeout=2");
    console.reload("Boot errors");
    console.open("server-boot-errors");
    page.click("#boot-errors-table tbody td");
    assertThat(page.locator("#hal-root-container")).containsText("commandTimeout must be");
  }
}
