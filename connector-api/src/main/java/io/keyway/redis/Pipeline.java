package io.keyway.redis;

import io.keyway.redis.commands.QueuedCommands;
import java.util.concurrent.CompletableFuture;

/**
 * Commands that are sent together and answered in order. A pipeline is not atomic: other clients'
 * commands can run between its own. It is for one thread, and can be reused after a sync.
 *
 * <pre>{@code
 * try (Pipeline pipeline = connection.pipeline()) {
 *   Pending<Long> visits = pipeline.incr("visits");
 *   Pending<String> title = pipeline.get("title");
 *   pipeline.sync();
 *   show(title.get(), visits.get());
 * }
 * }</pre>
 */
public interface Pipeline extends QueuedCommands<String, String>, AutoCloseable {
  /**
   * Sends the queued commands and waits for their replies, all within one command timeout. A
   * pipeline of any length is sent in windows that fit the socket's queue.
   *
   * @throws RedisException if the pipeline failed in transit or, once all replies have arrived, if
   *     the server rejected a typed command. Every reply that arrived stays readable.
   */
  void sync();

  /**
   * Sends the queued commands without waiting. They must fit the socket's queue all at once. The
   * future fails where {@link #sync()} would throw.
   */
  CompletableFuture<Void> syncAsync();

  /** Syncs any unsent commands. The connection stays open. */
  @Override
  void close();

  @Override
  default Codecs<String, String> codecs() {
    return Codecs.STRINGS;
  }
}
