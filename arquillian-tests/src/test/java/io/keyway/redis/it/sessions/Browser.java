package io.keyway.redis.it.sessions;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP client with one session cookie, which sends its requests to the nodes in turn. */
final class Browser {
  private static final Pattern COOKIE = Pattern.compile("SID=([^;]*).*");

  private final List<String> baseUrls;
  private final AtomicInteger requestCount = new AtomicInteger();
  private volatile String cookie;

  /** Each of {@code baseUrls} is the application on one node, without a final slash. */
  Browser(List<String> baseUrls, String cookie) {
    this.baseUrls = baseUrls;
    this.cookie = cookie;
  }

  String getCookie() {
    return cookie;
  }

  /** Returns the cookie's value without WildFly's route suffix. */
  String getSessionId() {
    return cookie.replaceFirst("\\..*", "");
  }

  /** Returns a browser with the present cookie, whose next request goes to the same node. */
  Browser copy() {
    var copy = new Browser(baseUrls, cookie);
    copy.requestCount.set(requestCount.get());
    return copy;
  }

  /** Runs an operation of the SessionServlet that must succeed, and returns its result. */
  String call(String operation) {
    HttpResponse<String> response = get("do/" + operation);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  HttpResponse<String> get(String path) {
    return getAsync(path).join();
  }

  CompletableFuture<HttpResponse<String>> getAsync(String path) {
    return sendRequest(path, HttpRequest.newBuilder());
  }

  HttpResponse<String> post(String path, String form) {
    var request =
        HttpRequest.newBuilder()
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form));
    return sendRequest(path, request).join();
  }

  private CompletableFuture<HttpResponse<String>> sendRequest(
      String path, HttpRequest.Builder request) {
    String baseUrl = baseUrls.get(requestCount.getAndIncrement() % baseUrls.size());
    request.uri(URI.create(baseUrl + "/" + path)).timeout(Duration.ofMinutes(1));
    if (cookie != null) {
      request.header("Cookie", "SID=" + cookie);
    }
    // A connection of its own, since a servlet that has responded may still occupy the previous
    // one.
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    return client
        .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
        .whenComplete((_, _) -> client.shutdown())
        .thenApply(this::storeCookie);
  }

  private HttpResponse<String> storeCookie(HttpResponse<String> response) {
    for (String header : response.headers().allValues("Set-Cookie")) {
      Matcher matcher = COOKIE.matcher(header);
      if (matcher.matches()) {
        cookie = header.contains("Expires=Thu, 01-Jan-1970") ? null : matcher.group(1);
      }
    }
    return response;
  }
}
