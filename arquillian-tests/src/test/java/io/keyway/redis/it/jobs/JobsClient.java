package io.keyway.redis.it.jobs;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.harness.Archives;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** Builds the test application, and calls it. */
final class JobsClient {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private JobsClient() {}

  static WebArchive createArchive(String name) {
    return Archives.war(
        name,
        JobsApplication.class,
        LimitedResource.class,
        ControlResource.class,
        Accounts.class,
        Tellers.class,
        TickingBean.class,
        FailingBean.class,
        Invoices.class,
        NextTimeoutInterceptor.class);
  }

  /** {@code headers} holds names and values in turn. */
  static HttpResponse<String> sendGet(String url, String... headers) {
    var request =
        HttpRequest.newBuilder(URI.create(url))
            .timeout(Duration.ofMinutes(1))
            .header("Accept", "text/plain");
    return HTTP.sendAsync(
            (headers.length == 0 ? request : request.headers(headers)).build(),
            BodyHandlers.ofString())
        .join();
  }

  /** Returns the next scheduled time of each of a job's runs, in the order of the runs. */
  static List<Long> readTicks(RedisServer redis, String job) {
    return ((List<?>) redis.call("LRANGE", "ticks:" + job, "0", "-1"))
        .stream().map(tick -> Long.valueOf((String) tick)).toList();
  }
}
