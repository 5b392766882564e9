package io.keyway.redis.it.sessions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.it.sessions.app.Events;
import io.keyway.redis.it.wildfly.Management;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/** Two WildFly nodes take requests in turn. The last tests upgrade them, and kill one. */
@Tag("crashes")
@Timeout(300)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TwoNodeSessionsIT {
  private static final String LOGIN_FORM = "j_username=alice&j_password=secret";

  /** The MD5 hash of alice:ApplicationRealm:secret. */
  private static final String USER = "\nalice=e19ca7cb3c0a7f3c0bc4102137643489\n";

  private static final String JASPI_DOMAIN =
      "<application-security-domain name='jaspi' security-domain='ApplicationDomain' integrated-jaspi='false'/>";

  private static final String EJB_DOMAIN =
      "<application-security-domain name='jaspi' security-domain='ApplicationDomain'/>";

  private final RedisServer redis = RedisServer.start("--appendonly", "yes");
  private final List<WildFly> nodes = new CopyOnWriteArrayList<>();
  private Browser browser;

  @BeforeAll
  void startNodes() {
    var other = CompletableFuture.runAsync(this::startNode, Thread::startVirtualThread);
    try {
      startNode();
    } finally {
      other.join();
    }
  }

  private void startNode() {
    WildFly node =
        WildFly.at(Path.of(System.getProperty("keyway.server.home")))
            .deploy(ServerEnvironment.adapterFile())
            .property("redis.url", redis.url())
            .javaOptions("-XX:TieredStopAtLevel=1", "-Xmx768m")
            .editConfiguration("application-users.properties", text -> text + USER)
            .editConfiguration("application-roles.properties", text -> text + "\nalice=member\n")
            .editConfiguration(
                "standalone.xml",
                text ->
                    text.replaceFirst(
                        "(?s)(domain:undertow.*?<application-security-domains>)",
                        "$1" + JASPI_DOMAIN))
            .editConfiguration(
                "standalone.xml",
                text -> text.replaceFirst("<application-security-domains>", "$0" + EJB_DOMAIN))
            .start();
    nodes.add(node);
    deployArchive(node, SessionArchives.createShop(1));
    deployArchive(node, SessionArchives.createPortal());
  }

  private static void deployArchive(WildFly node, Archive<?> archive) {
    try (var bytes = archive.as(ZipExporter.class).exportAsInputStream()) {
      new Management(node.managementPort()).deploy(archive.getName(), bytes.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @AfterAll
  void stopServers() {
    for (WildFly node : nodes) {
      System.out.println(node.log()); // The server's directory is about to be deleted.
      node.kill();
      node.close();
    }
    redis.close();
  }

  @BeforeEach
  void resetState() {
    redis.call("DEL", Events.KEY, "gate", "gate:entered");
    browser = createBrowser("shop", nodes, null);
  }

  @AfterEach
  void checkThatNoLogHasTheSessionId() {
    redis.call("SET", "gate", "open");
    if (browser.getCookie() != null) {
      nodes.forEach(node -> assertThat(node.log()).doesNotContain(browser.getSessionId()));
    }
  }

  @Test
  @Order(1) // Before any session expires, which also runs a script.
  void aRequestCostsNoRoundTripOrOneToReadOrTwoToWrite() {
    for (String operation :
        List.of("append?value=1", "bean", "get?name=list", "changeId", "get?name=list")) {
      browser.call(operation);
    }

    assertThat(countRoundTrips("none")).isZero();
    assertThat(countRoundTrips("get?name=list")).isEqualTo(1);
    assertThat(countRoundTrips("get?name=list")).isEqualTo(1);
    assertThat(countRoundTrips("set?name=a&value=1")).isEqualTo(2);
    assertThat(countRoundTrips("append?value=2")).isEqualTo(2);
    assertThat(countRoundTrips("bean")).isEqualTo(2);
  }

  private long countRoundTrips(String operation) {
    long before = redis.countCommandCalls("evalsha");
    browser.call(operation);
    return redis.countCommandCalls("evalsha") - before;
  }

  @Test
  void attributesAndMutationsWithoutSetAttributeFollowTheSession() {
    assertThat(browser.call("get?name=a")).isEqualTo("no session");
    String created = browser.call("describe");
    assertThat(created).startsWith("true false 1200 ");
    assertThat(browser.call("describe")).isEqualTo(created.replace("true false", "false true"));

    List.of("set?name=a&value=1", "append?value=1", "append?value=2", "append?value=3")
        .forEach(browser::call);
    assertOnBothNodes("get?name=a", "1");
    assertOnBothNodes("get?name=list", "[1, 2, 3]");
    browser.call("set?name=a");
    assertOnBothNodes("get?name=a", "null");
  }

  @Test
  void theCookieHasTheConfiguredAttributesAndAnUnknownIdIsNotAdopted() {
    String unknownId = "A".repeat(48);
    browser = createBrowser("shop", nodes, unknownId);

    assertThat(browser.get("do/set?name=a&value=1").headers().allValues("Set-Cookie"))
        .singleElement()
        .asString()
        .matches("SID=[\\w-]{48}\\..*")
        .contains("path=/shop", "HttpOnly")
        .doesNotContain(unknownId);
  }

  @Test
  void aSessionScopedBeanFollowsTheSessionAndIsDestroyedOnce() {
    assertThat(Stream.generate(() -> browser.call("bean")).limit(3)).containsExactly("1", "2", "3");
    Browser stale = browser.copy();
    browser.call("invalidate");

    assertThat(browser.getCookie()).isNull();
    assertThat(readEvents())
        .containsOnlyOnce("preDestroy 3", "destroyed " + stale.getSessionId() + " null");
    assertThat(stale.call("get?name=a")).isEqualTo("no session");
    assertThat(Stream.generate(() -> stale.call("bean")).limit(2)).containsExactly("1", "2");
  }

  @Test
  void aBeansReferencesToEjbsAndBuiltInBeansFollowTheSession() {
    assertThat(Stream.generate(() -> browser.call("references")).limit(3))
        .containsExactly("2", "4", "6");
  }

  @Test
  void aBeanWithMethodConstraintsFollowsTheSessionAndIsStillValidated() {
    for (String contextRoot : List.of("shop", "portal")) {
      browser = createBrowser(contextRoot, nodes, null);
      assertThat(Stream.generate(() -> browser.call("validated?value=2")).limit(3))
          .containsExactly("2", "4", "6");
      assertThat(browser.get("do/validated?value=-1").body())
          .contains("ConstraintViolationException");
    }
  }

  @Test
  void aConversationIsStoredBeforeItsRedirectArrives() {
    String location =
        browser.get("do/begin?gate=gate").headers().firstValue("Location").orElseThrow();
    String query = location.substring(location.indexOf('?')); // The first request is still running.

    assertThat(browser.call("conversation" + query)).isEqualTo("2");
    redis.call("SET", "gate", "open");
    assertThat(browser.call("conversation" + query)).isEqualTo("3");
    assertThat(browser.call("conversation" + query)).isEqualTo("4");
    browser.call("end" + query);
    assertThat(browser.get("do/conversation" + query).body())
        .contains("NonexistentConversationException");
  }

  @Test
  void facesViewStateAndAViewScopedBeanFollowTheSession() {
    browser.call("describe");
    String page = browser.get("view.xhtml").body();
    for (int count = 1; count <= 3; count++) {
      page = postBack(page);
      assertThat(page.replace("x".repeat(100), "")).contains("count=" + count + ";");
    }
  }

  private String postBack(String page) {
    Matcher state = Pattern.compile("ViewState[^>]*value=\"([^\"]*)\"").matcher(page);
    assertThat(state.find()).as(page.replace("x".repeat(100), "")).isTrue();
    return browser
        .post(
            "view.xhtml",
            "form=form&form:add=add&jakarta.faces.ViewState="
                + URLEncoder.encode(state.group(1), UTF_8))
        .body();
  }

  @Test
  void aFormLoginAndItsLogoutFollowTheSession() {
    assertThat(browser.post("protected/set", "name=a&value=saved").body()).isEqualTo("login form");
    Browser beforeLogin = browser.copy();
    assertThat(
            browser
                .post("j_security_check", LOGIN_FORM)
                .headers()
                .firstValue("Location")
                .orElseThrow())
        .endsWith("/protected/set");
    assertThat(browser.get("protected/set").body()).isEqualTo("ok");

    assertOnBothNodes("get?name=a", "saved");
    assertOnBothNodes("user", "alice true");
    assertThat(beforeLogin.call("get?name=a")).isEqualTo("no session");
    browser.call("logout");
    assertOnBothNodes("user", "null false");
    assertThat(browser.get("protected/user").body()).isEqualTo("login form");
  }

  @Test
  void aFormLoginWorksWithTheCookieOfAnEndedSession() {
    for (String lastCharacter : List.of("0", "1")) {
      browser = createBrowser("shop", nodes, "B".repeat(47) + lastCharacter);
      browser.post("j_security_check", LOGIN_FORM);
      assertOnBothNodes("user", "alice true");
    }
  }

  @Test
  void aJakartaSecurityLoginAndItsLogoutFollowTheSessionInAnEar() {
    browser = createBrowser("portal", nodes, null);
    assertThat(browser.call("bean")).isEqualTo("1");
    assertThat(browser.get("protected/user").statusCode()).isEqualTo(401);
    browser.call("none?user=bob");

    assertOnBothNodes("user", "bob true");
    assertThat(browser.get("protected/bean").body()).isEqualTo("2");
    browser.call("logout");
    assertOnBothNodes("user", "null false");
  }

  @Test
  void applicationsDoNotShareSessions() {
    browser.call("set?name=a&value=shop");
    Browser portal = createBrowser("portal", nodes, browser.getCookie());

    assertThat(portal.call("get?name=a")).isEqualTo("no session");
    portal.call("set?name=a&value=portal");
    assertThat(portal.call("get?name=a")).isEqualTo("portal");
    assertOnBothNodes("get?name=a", "shop");
  }

  @Test
  void changeSessionIdKeepsTheSessionAndEndsTheOldId() {
    browser.call("set?name=a&value=1");
    Browser stale = browser.copy();
    browser.call("changeId");

    assertOnBothNodes("get?name=a", "1");
    assertThat(Stream.generate(() -> stale.call("get?name=a")).limit(2)).containsOnly("no session");
    assertThat(readEvents())
        .contains("changed " + stale.getSessionId() + " " + browser.getSessionId());
  }

  @Test
  void aRequestCanInvalidateItsSessionAndCreateAnother() {
    browser.call("set?name=a&value=1");
    Browser stale = browser.copy();
    browser.call("replace?name=b&value=2");

    assertOnBothNodes("get?name=a", "null");
    assertOnBothNodes("get?name=b", "2");
    assertThat(stale.call("get?name=a")).isEqualTo("no session");
  }

  @Test
  void everyListenerIsNotifiedOnce() {
    List.of(
            "set?name=observed&value=1",
            "set?name=observed&value=2",
            "set?name=observed",
            "setListening?name=b")
        .forEach(browser::call);
    assertOnBothNodes("get?name=b", "active");
    String id = browser.getSessionId();
    browser.call("invalidate");

    assertThat(readEvents())
        .containsExactly(
            "created " + id,
            "added 1",
            "replaced 1",
            "removed 2",
            "bound",
            "destroyed " + id + " null",
            "unbound");
  }

  @Test
  void aSessionThatTheApplicationKeptStaysUsable() {
    Browser administrator = createBrowser("shop", nodes.subList(0, 1), null);
    browser.call("set?name=kept&value=k");
    browser.call("changeId");

    administrator.call("setKept?name=k&value=1");
    assertOnBothNodes("get?name=a", "1");
    administrator.call("invalidateKept?name=k");
    assertOnBothNodes("get?name=a", "no session");
    assertThat(readEvents()).containsOnlyOnce("destroyed " + browser.getSessionId() + " 1");
  }

  @Test
  void asynchronousRequestsForwardsAndErrorPagesSaveTheirChanges() {
    browser.call("appendAsync");
    browser.call("appendAsync?value=dispatched");
    browser.call("appendAndForward?value=forwarded");
    assertThat(browser.get("do/appendAndThrow").statusCode()).isEqualTo(500);

    assertOnBothNodes(
        "get?name=list", "[async, async, dispatched, before, forwarded, before, error]");
  }

  @Test
  void aChangeIsStoredBeforeTheClientHasTheResponse() {
    assertThat(browser.get("do/appendAndRedirect?value=1&gate=gate").statusCode()).isEqualTo(302);
    assertThat(browser.call("get?name=list"))
        .isEqualTo("[1]"); // The first request is still running.

    Browser streaming = createBrowser("shop", nodes.reversed(), browser.getCookie());
    streaming.get("do/flushAndAppend?value=2&gate=gate");
    assertThat(streaming.call("get?name=list")).isEqualTo("[1, 2]");
  }

  @Test
  void aChangeAfterTheEndOfTheResponseIsStored() {
    browser.call("append?value=1");
    browser.call("closeAndAppend?value=2");

    await().untilAsserted(() -> assertOnBothNodes("get?name=list", "[1, 2]"));
  }

  @Test
  void parallelRequestsKeepEachOthersAttributesAndTheLastSaveOfOneWins() {
    List.of("set?name=a&value=0", "append?value=0").forEach(browser::call);
    var slow = startGatedRequest("set?name=a&value=slow");
    browser.call("set?name=a&value=fast");
    browser.call("set?name=b&value=fast");
    browser.call("append?value=fast");
    finishGatedRequest(slow);

    assertOnBothNodes("get?name=a", "slow");
    assertOnBothNodes("get?name=b", "fast");
    assertOnBothNodes("get?name=list", "[0, fast]");
  }

  @Test
  void aRequestInFlightDoesNotBringAnInvalidatedSessionBack() {
    browser.call("set?name=a&value=1");
    var slow = startGatedRequest("set?name=a&value=2");
    browser.copy().call("invalidate");
    finishGatedRequest(slow);

    assertOnBothNodes("get?name=a", "no session");
  }

  @Test
  void aValueThatCannotBeStoredFailsWhereItIsSet() {
    browser.call("set?name=a&value=1");

    assertThat(browser.get("do/setInvalid?name=a").body())
        .contains(
            "IllegalArgumentException", "attribute \"a\"", "java.lang.Thread is not Serializable");
    assertThat(browser.get("do/setLarge?name=a").body())
        .contains("attribute \"a\"", "keyway.sessions.maxBytes");
    assertOnBothNodes("get?name=a", "1");
  }

  @Test
  void aMutationThatCannotBeStoredFailsTheResponse() {
    browser.call("append?value=1");

    HttpResponse<String> response = browser.get("do/appendInvalid");
    assertThat(response.statusCode()).isEqualTo(500);
    assertThat(response.body()).isEmpty();
    assertThat(nodes.get(1).log()).contains("session attribute \"list\"");
    assertThatThrownBy(() -> browser.get("do/flushAndAppend"))
        .hasCauseInstanceOf(IOException.class);
    assertOnBothNodes("get?name=list", "[1]");
  }

  @Test
  void aSessionExpiresOnceAndNotWhileARequestUsesIt() {
    List.of("set?name=a&value=1", "bean", "timeout?value=3").forEach(browser::call);
    var slow = startGatedRequest("get?name=a");
    Browser idle = createBrowser("shop", nodes, null);
    idle.call("timeout?value=4");
    await()
        .atMost(1, MINUTES)
        .until(() -> readEvents().contains("destroyed " + idle.getSessionId() + " null"));
    assertThat(readEvents()).doesNotContain("preDestroy 1");
    finishGatedRequest(slow);

    await().atMost(1, MINUTES).until(() -> readEvents().contains("preDestroy 1"));
    assertOnBothNodes("get?name=a", "no session");
    assertThat(readEvents())
        .containsOnlyOnce("preDestroy 1", "destroyed " + browser.getSessionId() + " 1");
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void withRedisDownOnlyARequestThatNeedsItsSessionFails() {
    browser.call("set?name=a&value=1");
    String cookie = browser.getCookie();
    redis.stop();
    try {
      assertOnBothNodes("none", "ok");
      assertThat(browser.get("login.html").statusCode()).isEqualTo(200);
      for (String operation : List.of("get?name=a", "set?name=a&value=2", "bean")) {
        HttpResponse<String> response = browser.get("do/" + operation);
        assertThat(response.statusCode()).isEqualTo(500);
        assertThat(response.body()).contains("cannot load the HTTP session in Redis");
      }
      assertThat(browser.getCookie()).isEqualTo(cookie);
    } finally {
      redis.restart();
    }
    await().atMost(1, MINUTES).untilAsserted(() -> assertOnBothNodes("get?name=a", "1"));
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void aRollingUpgradeKeepsSessionsAndReplacesOneThatNoLongerDeserializes() {
    browser.post("j_security_check", LOGIN_FORM);
    int count = Integer.parseInt(browser.call("bean"));
    String page = browser.get("view.xhtml").body();
    Browser incompatible = createBrowser("shop", nodes, null);
    incompatible.call("setVersioned?name=a");
    String incompatibleId = incompatible.getSessionId();

    for (WildFly node : nodes) {
      new Management(node.managementPort()).run("/deployment=shop.war:undeploy");
      new Management(node.managementPort()).run("/deployment=shop.war:remove");
      deployArchive(node, SessionArchives.createShop(2));
      if (node.equals(nodes.getFirst())) {
        checkValuesThatOnlyTheUpgradedNodeCanRead();
      }
      assertThat(browser.call("bean")).isEqualTo(String.valueOf(++count));
      assertThat(browser.call("bean")).isEqualTo(String.valueOf(++count));
      assertOnBothNodes("user", "alice true");
    }

    assertThat(postBack(page)).contains("count=1;");
    assertThat(readEvents())
        .noneMatch(event -> event.contains("destroyed " + browser.getSessionId()));
    assertThat(incompatible.call("bean")).isEqualTo("1");
    assertThat(incompatible.call("bean")).isEqualTo("2");
    assertThat(incompatible.getSessionId()).isNotEqualTo(incompatibleId);
    assertThat(nodes.get(1).log())
        .contains("Discarding an HTTP session because of session attribute \"a\"")
        .doesNotContain(incompatibleId);
  }

  private void checkValuesThatOnlyTheUpgradedNodeCanRead() {
    Browser mixed = createBrowser("shop", nodes, null);
    mixed.call("setVersioned?name=b");
    String id = mixed.getSessionId();
    assertThat(Stream.of("bean", "bean").map(mixed::call)).containsExactly("1", "2");

    assertThat(mixed.call("get?name=b")).as("on the old node").isEqualTo("null");
    assertThat(Stream.of("bean", "bean").map(mixed::call)).containsExactly("1", "2");
    assertThat(mixed.getSessionId()).isNotEqualTo(id);
  }

  @Test
  @Order(Order.DEFAULT + 3)
  void aKilledNodeLosesNothingAndItsSessionsStillExpire() {
    browser = createBrowser("shop", nodes.subList(0, 1), null);
    browser.post("j_security_check", LOGIN_FORM);
    List.of("append?value=1", "bean", "bean").forEach(browser::call);
    Browser abandoned = createBrowser("shop", nodes.subList(0, 1), null);
    List.of("bean", "set?name=a&value=1", "timeout?value=3").forEach(abandoned::call);

    nodes.getFirst().kill();

    browser = createBrowser("shop", nodes.subList(1, 2), browser.getCookie());
    assertThat(Stream.of("user", "get?name=list", "bean").map(browser::call))
        .containsExactly("alice true", "[1]", "3");
    await()
        .atMost(1, MINUTES)
        .untilAsserted(() ->
            assertThat(readEvents())
                .containsOnlyOnce("preDestroy 1", "destroyed " + abandoned.getSessionId() + " 1"));
  }

  private static Browser createBrowser(String contextRoot, List<WildFly> targets, String cookie) {
    return new Browser(
        targets.stream().map(node -> node.url() + "/" + contextRoot).toList(), cookie);
  }

  private void assertOnBothNodes(String operation, String expected) {
    assertThat(List.of(browser.call(operation), browser.call(operation)))
        .containsExactly(expected, expected);
  }

  private CompletableFuture<HttpResponse<String>> startGatedRequest(String operation) {
    var response = browser.getAsync("do/" + operation + "&gate=gate");
    await().atMost(1, MINUTES).until(() -> redis.call("EXISTS", "gate:entered").equals(1L));
    return response;
  }

  private void finishGatedRequest(CompletableFuture<HttpResponse<String>> response) {
    redis.call("SET", "gate", "open");
    assertThat(response.join().statusCode()).isEqualTo(200);
  }

  private List<String> readEvents() {
    return ((List<?>) redis.call("LRANGE", Events.KEY, "0", "-1"))
        .stream().map(String::valueOf).toList();
  }
}
