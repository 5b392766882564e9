package io.keyway.redis.it;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.messaging.StreamKeys;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The built sample, through the endpoints that its page calls. */
@ArquillianTest
@Tag("portable")
@RunAsClient
public class ShopIT {
  private static final String ORDER_EVENTS = "{shop}:order-events";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @BeforeAll
  public static void deploy() throws IOException {
    ServerEnvironment.server()
        .deploy(
            "shop.war",
            Files.readAllBytes(ServerEnvironment.projectFile("sample-ejb/target/shop.war")));
  }

  @AfterAll
  public static void undeploy() {
    ServerEnvironment.server().undeploy("shop.war");
  }

  @BeforeEach
  public void emptyRedis() {
    ServerEnvironment.redis().call("FLUSHDB");
  }

  @Test
  public void thePageIsServedAndVisitsAreCounted() {
    assertResponse(200, "<title>Keyway shop</title>", call("GET", "../", ""));
    assertResponse(200, "{\"visits\":1}", call("POST", "visits", ""));
    assertResponse(200, "{\"visits\":2}", call("POST", "visits", ""));
  }

  @Test
  public void aCheckoutTakesStockEmptiesTheCartAndKeepsTheNameAsTyped() {
    String customer = "\"customer\":\"<b>Zoë</b> 鍵\\r\\nFLUSHALL\"";
    setQuantity("a", "key-ring", 1);
    setQuantity("a", "key-ring", 0);
    assertResponse(
        200, "\"totalCents\":2900}],\"totalCents\":2900", setQuantity("a", "padlock", 2));
    assertThat((Long) ServerEnvironment.redis().call("TTL", "{shop}:cart:a")).isPositive();

    assertResponse(200, "\"number\":1", call("POST", "carts/a/checkout", "{" + customer + "}"));

    assertResponse(200, customer, call("GET", "orders", ""));
    assertResponse(200, "\"priceCents\":1450,\"stock\":23", call("GET", "products", ""));
    assertResponse(409, "The cart is empty", checkOut("a").join());
    assertResponse(204, "", call("POST", "restock", ""));
    assertResponse(200, "\"priceCents\":1450,\"stock\":25", call("GET", "products", ""));
  }

  @Test
  public void aPaidOrderIsShippedAndAnUnpaidOneIsCancelledAndRestocked() {
    for (String cart : List.of("payer", "unpaid")) {
      setQuantity(cart, "padlock", 2);
      checkOut(cart).join();
    }
    String deadlines = StreamKeys.of(ORDER_EVENTS).delayed();

    assertResponse(204, "", call("POST", "orders/1/payment", ""));
    assertThat(ServerEnvironment.redis().call("ZRANGE", deadlines, "0", "-1"))
        .isEqualTo(List.of("2"));
    ServerEnvironment.redis().call("ZADD", deadlines, "XX", "0", "2"); // The minute is over.

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> call("GET", "orders", "").body().matches(".*CANCELLED.*SHIPPED.*"));
    assertResponse(200, "\"priceCents\":1450,\"stock\":23", call("GET", "products", ""));
    for (String order : List.of("1", "2", "3")) {
      assertResponse(
          409, "not waiting for a payment", call("POST", "orders/" + order + "/payment", ""));
    }
  }

  @Test
  public void aCartThatCannotBeFilledBuysNothing() {
    setQuantity("a", "padlock", 1);
    setQuantity("a", "skeleton-key", 4);

    assertResponse(409, "you asked for 4, and we have 3", checkOut("a").join());
    assertThat(listShopKeys()).isEqualTo(List.of("{shop}:cart:a"));
  }

  @Test
  public void racingCustomersBuyExactlyTheStock() {
    assertConcurrentCheckoutsSellExactStock(ServerEnvironment.redis());
  }

  @Test
  public void theSameArchiveRunsOnACluster() throws IOException {
    try (RedisCluster cluster =
        RedisCluster.builder().withoutReplicas().nodeTimeout(Duration.ofMinutes(1)).start()) {
      redeployShop(cluster.url());
      int slot = cluster.slotOf("{shop}");
      RedisServer first = cluster.findSlotOwner(slot);
      RedisServer second = cluster.nodes().get((cluster.nodes().indexOf(first) + 1) % 3);

      assertResponse(200, "{\"visits\":1}", call("POST", "visits", ""));
      assertConcurrentCheckoutsSellExactStock(first);
      assertResponse(204, "", call("PUT", "sale", ""));
      assertResponse(204, "", buy("a", "p"));
      assertResponse(200, "\"rank\":1", addPoints("a", "1"));
      assertResponse(200, "\"remaining\":4", call("POST", "bell/a", ""));
      assertResponse(200, "Solid brass", call("GET", "products/padlock", ""));
      cluster.moveSlot(slot, second);
      setQuantity("a", "padlock", 1);
      assertResponse(200, "\"number\":9", checkOut("a").join());
      assertThat(second.call("HGET", "{shop}:sold", "padlock")).isEqualTo("1");
    } finally {
      redeployShop(ServerEnvironment.redis().url());
    }
  }

  private static void redeployShop(String url) throws IOException {
    undeploy();
    ServerEnvironment.redeployAdapter(url);
    deploy();
  }

  private static void assertConcurrentCheckoutsSellExactStock(RedisServer slotOwner) {
    List<String> carts = IntStream.range(0, 24).mapToObj(i -> "racer-" + i).toList();
    carts.forEach(cart -> setQuantity(cart, "key-cabinet", 1));

    var checkouts = carts.stream().map(ShopIT::checkOut).toList();

    assertThat(countByStatus(checkouts)).isEqualTo(Map.of(200, 8L, 409, 16L));
    assertThat(slotOwner.call("HGET", "{shop}:sold", "key-cabinet")).isEqualTo("8");
    assertThat(slotOwner.call("LLEN", "{shop}:orders")).isEqualTo(8L);
  }

  @Test
  public void theFlashSaleEnforcesItsLimitsAndCancelsAPurchaseOnce() {
    assertResponse(409, "closed", buy("a", "p1"));
    assertResponse(204, "", call("PUT", "sale", ""));
    assertResponse(204, "", buy("a", "p1"));
    assertResponse(204, "", buy("a", "p2"));
    assertResponse(409, "2 per buyer", buy("a", "p3"));
    assertResponse(200, "true", call("DELETE", "sale/purchases/p1", ""));
    assertResponse(200, "false", call("DELETE", "sale/purchases/p1", ""));

    var purchases =
        IntStream.range(0, 30)
            .mapToObj(i -> send("PUT", "sale/purchases/r" + i, "{\"buyer\":\"r" + i + "\"}"))
            .toList();

    assertThat(countByStatus(purchases)).isEqualTo(Map.of(204, 19L, 409, 11L));
    assertResponse(200, "\"left\":0,\"perBuyer\":2,\"yours\":1", call("GET", "sale/buyers/a", ""));
    assertResponse(204, "", call("DELETE", "sale", ""));
    assertResponse(200, "\"items\":0", call("GET", "sale/buyers/a", ""));
  }

  @Test
  public void aRateLimitedVisitorGets429WithRetryAfter() {
    assertResponse(200, "{\"remaining\":4}", call("POST", "bell/a", ""));

    var refusal = await().until(() -> call("POST", "bell/a", ""), r -> r.statusCode() != 200);

    assertResponse(429, "retryAfterMillis", refusal);
    assertThat(refusal.headers().firstValue("Retry-After").orElseThrow()).isIn("1", "2");
    assertResponse(200, "{\"remaining\":4}", call("POST", "bell/b", ""));
  }

  @Test
  public void theLeaderboardBreaksATieByTimeAndKeepsNamesAsTyped() {
    addPoints(" <b>Zoë</b>: 鍵 ", "10");

    assertResponse(200, "\"rank\":2", addPoints("late", "10"));
    assertResponse(
        200, "[{\"player\":\"<b>Zoë</b>: 鍵\",\"points\":10", call("GET", "leaderboard", ""));
  }

  @Test
  public void aProductIsCachedAsARecordUntilItIsChanged() {
    String product = "products/key-ring";
    assertResponse(204, "", call("PUT", product, "{\"description\":\"First\"}"));
    assertResponse(200, "First", call("GET", product, ""));
    assertThat(findKeysContaining("key-ring")).hasSize(1);

    assertResponse(204, "", call("PUT", product, "{\"description\":\"Second\"}"));

    assertResponse(
        200, "{\"description\":\"Second\",\"id\":\"key-ring\"}", call("GET", product, ""));
  }

  @Test
  public void theMaintenanceTimerFlushesViewsAndRefillsTheBloomFilter() {
    String views = "products/skeleton-key/views";
    var viewers = IntStream.range(0, 12).mapToObj(i -> send("POST", views, "")).toList();
    assertThat(countByStatus(viewers)).isEqualTo(Map.of(204, 12L));

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> {
          assertResponse(200, "{\"views\":12}", call("GET", views, ""));
          assertThat(ServerEnvironment.redis().call("EXISTS", "shop:bloom:products")).isEqualTo(1L);
        });

    assertResponse(404, "no such product", call("POST", "products/anvil/views", ""));
    // A lookup whose filter query times out bypasses the filter, so one of them may be cached.
    await()
        .untilAsserted(() -> {
          String unknownId = UUID.randomUUID().toString();
          assertResponse(404, "no such product", call("GET", "products/" + unknownId, ""));
          assertThat(findKeysContaining(unknownId)).isEmpty();
        });
  }

  @Test
  public void badInputIsRefusedWithItsReasonAndWritesNothing() {
    String line = "carts/a/lines/padlock";
    assertResponse(404, "no such product", setQuantity("a", "anvil", 1));
    assertResponse(400, "A cart id is", setQuantity("a%7Bb", "padlock", 1));
    assertResponse(400, "from 0 to 99", setQuantity("a", "padlock", -1));
    assertResponse(400, "from 0 to 99", setQuantity("a", "padlock", 100));
    assertResponse(400, "whole number", call("PUT", line, "{\"quantity\":1.5}"));
    assertResponse(400, "whole number", call("PUT", line, "{\"quantity\":4294967297}"));
    assertResponse(400, "quantity", call("PUT", line, "{}"));
    for (String body : List.of("", "{", "[]", "null", "{\"quantity\":\"x\"}")) {
      assertResponse(400, "JSON object", call("PUT", line, body));
    }
    assertResponse(400, "customer", call("POST", "carts/a/checkout", "{}"));
    assertResponse(400, "1 to 60", call("POST", "carts/a/checkout", "{\"customer\":\" \"}"));
    assertResponse(400, "A buyer id is", buy("a%7Bb", "p"));
    assertResponse(400, "A purchase id is", buy("a", "p%7Bq"));
    assertResponse(400, "A visitor id is", call("POST", "bell/a%7Bb", ""));
    assertResponse(400, "1 to 30", addPoints(" ", "1"));
    assertResponse(400, "from 1 to 100", addPoints("a", "0"));
    assertResponse(400, "whole number", addPoints("a", "1.5"));
    assertResponse(400, "valid text", addPoints("\\ud800", "1"));
    assertResponse(400, "description", call("PUT", "products/padlock", "{}"));
    assertResponse(
        404, "no such product", call("PUT", "products/anvil", "{\"description\":\"x\"}"));

    assertThat(listShopKeys()).isEqualTo(List.of());
    assertResponse(200, "[]", call("GET", "leaderboard", ""));
  }

  @Test
  public void anOutageIsA503UntilRedisIsBackExceptForCachedLookups() {
    ServerEnvironment.redis().stop();
    try {
      assertResponse(503, "Redis is unavailable", call("POST", "visits", ""));
      assertResponse(503, "Redis is unavailable", call("GET", "products", ""));
      assertResponse(503, "Redis is unavailable", checkOut("a").join());
      assertResponse(200, "Solid brass", call("GET", "products/padlock", ""));
    } finally {
      ServerEnvironment.redis().restart();
    }
    await().until(() -> call("GET", "products", "").statusCode() == 200);
    await()
        .untilAsserted(() -> {
          assertResponse(200, "Solid brass", call("GET", "products/padlock", ""));
          assertThat(findKeysContaining("padlock")).as("the cache is in use again").hasSize(1);
        });
  }

  /** Excludes the stream, which its bean creates whenever it is missing. */
  private static List<?> listShopKeys() {
    List<?> keys = (List<?>) ServerEnvironment.redis().call("KEYS", "{shop}:*");
    return keys.stream().filter(key -> !key.equals(ORDER_EVENTS)).toList();
  }

  private static List<?> findKeysContaining(String product) {
    return (List<?>) ServerEnvironment.redis().call("KEYS", "*" + product + "*");
  }

  private static Map<Integer, Long> countByStatus(
      List<CompletableFuture<HttpResponse<String>>> responses) {
    return responses.stream()
        .collect(groupingBy(response -> response.join().statusCode(), counting()));
  }

  private static HttpResponse<String> buy(String buyer, String purchase) {
    return call("PUT", "sale/purchases/" + purchase, "{\"buyer\":\"" + buyer + "\"}");
  }

  private static HttpResponse<String> addPoints(String player, String points) {
    return call("POST", "leaderboard", "{\"player\":\"" + player + "\",\"points\":" + points + "}");
  }

  private static HttpResponse<String> setQuantity(String cart, String product, int quantity) {
    return call("PUT", "carts/" + cart + "/lines/" + product, "{\"quantity\":" + quantity + "}");
  }

  private static CompletableFuture<HttpResponse<String>> checkOut(String cart) {
    return send("POST", "carts/" + cart + "/checkout", "{\"customer\":\"someone\"}");
  }

  private static HttpResponse<String> call(String method, String path, String body) {
    return send(method, path, body).join();
  }

  private static CompletableFuture<HttpResponse<String>> send(
      String method, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(ServerEnvironment.server().address().resolve("shop/api/" + path))
            .method(method, BodyPublishers.ofString(body))
            .header("Content-Type", "application/json")
            .timeout(Duration.ofMinutes(1))
            .build();
    return HTTP.sendAsync(request, BodyHandlers.ofString());
  }

  private static void assertResponse(int status, String text, HttpResponse<String> response) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(response.body()).contains(text);
  }
}
