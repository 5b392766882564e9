package io.keyway.redis.benchmarks.clients;

/** A stream of a client's own, which it delivers to listeners until the client is closed. */
public interface ConsumedStream {
  /** The consumer group, in which each entry is acknowledged after its listener has returned. */
  String GROUP = "listeners";

  /** The one field of each entry. */
  String FIELD = "payload";

  /** XADD. */
  void add(String value);

  /** Runs a script that returns an integer. Its key is the stream. */
  long evaluate(String script, String... arguments);
}
