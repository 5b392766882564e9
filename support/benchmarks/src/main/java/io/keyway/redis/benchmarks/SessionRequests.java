package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.Client;
import io.keyway.redis.benchmarks.sessions.AttributeServlet;
import io.keyway.redis.benchmarks.sessions.SessionClient;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/**
 * Requests that read the ten attributes of the caller's own session, and may replace one. Each
 * response must show what the previous request wrote on the other node.
 */
record SessionRequests(int sessionBytes, boolean writing) implements Workload {
  @Override
  public String command() {
    return "EVALSHA";
  }

  /** The peers use other commands, or no Redis. */
  @Override
  public boolean matchesServerCount(long serverCallCount, long operations) {
    return true;
  }

  @Override
  public IntFunction<Operation> prepare(Client client) {
    int length = sessionBytes / AttributeServlet.ATTRIBUTE_COUNT;
    String expectedPrefix = length * AttributeServlet.ATTRIBUTE_COUNT + " ";
    return _ -> {
      UnaryOperator<String> browser = ((SessionClient) client).openBrowser();
      Workload.checkReply(browser.apply("create=" + length), expectedPrefix + 0);
      return iteration ->
          Workload.checkReply(
              browser.apply(writing ? "write=" + (iteration + 1) : "read"),
              expectedPrefix + (writing ? iteration : 0));
    };
  }
}
