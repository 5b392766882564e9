package io.keyway.redis.it.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.toolkit.NearCache;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Counts at {@code /count/<mode>?key=}, and responds with the count or with the failure. */
@WebServlet("/count/*")
public class CounterServlet extends HttpServlet {
  /** The max-pool-size in ironjacamar.xml. */
  private static final int DEFAULT_POOL_SIZE = 1024;

  @Inject RedisConnectionFactory factory;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try {
      response.getWriter().print(count(request.getPathInfo(), request.getParameter("key")));
    } catch (RedisException e) {
      response.getWriter().print(e.reason() + ": " + e.getMessage());
    }
  }

  private long count(String mode, String key) {
    return switch (mode) {
      case "/shared" -> factory.redis().incr(key);
      case "/many" -> LongStream.range(0, 200).map(call -> factory.redis().incr(key)).sum();
      case "/async" -> factory.redis().async().incr(key).join();
      case "/new-thread" -> countOnANewThread(key);
      case "/leased" -> {
        try (RedisConnection connection = factory.lease()) {
          yield connection.incr(key);
        }
      }
      case "/near" -> countAndReadNear(key);
      case "/leaked" -> factory.lease().incr(key);
      case "/whole-pool" ->
          Stream.generate(factory::getConnection).limit(DEFAULT_POOL_SIZE).toList().size();
      case "/blocked" -> blockThenCount(key);
      case "/sockets" -> factory.diagnostics().sharedSockets();
      default -> throw new IllegalArgumentException(mode);
    };
  }

  /** The codec is this application's, and must not stay behind in the adapter's near cache. */
  private long countAndReadNear(String key) {
    NearCache near = factory.toolkit().nearCache();
    Codec<Long> numbers =
        Codec.of(n -> new byte[0], bytes -> Long.valueOf(new String(bytes, UTF_8)));
    long count = near.incr(key);
    for (long hits = near.counts().hits(), tries = 0; near.counts().hits() == hits; tries++) {
      if (near.with(numbers).get(key) != count || tries > 1_000_000) {
        throw new IllegalStateException("the near cache does not keep " + count);
      }
    }
    return count;
  }

  /**
   * Blocks more callbacks on one barrier than the work manager has threads, so that it starts a new
   * thread. A thread retains the first task that it ran.
   */
  private long countOnANewThread(String key) {
    long threads =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("default-threads"))
            .count();
    Phaser barrier = new Phaser((int) threads + 1);
    List<CompletableFuture<Void>> callbacks = new ArrayList<>();
    Thread caller = Thread.currentThread();
    ClassLoader applicationLoader = caller.getContextClassLoader();
    try {
      for (int i = 0; i <= threads; i++) {
        // Each counts as another application, so the limit on one's threads does not apply.
        caller.setContextClassLoader(new URLClassLoader(new URL[0], applicationLoader));
        callbacks.add(
            factory
                .redis()
                .async()
                .execute("BLPOP", "barrier", "60")
                .thenRun(barrier::arriveAndAwaitAdvance));
      }
    } finally {
      caller.setContextClassLoader(applicationLoader);
    }
    callbacks.forEach(each -> factory.redis().lpush("barrier", "go"));
    callbacks.forEach(CompletableFuture::join);
    return factory.redis().incr(key);
  }

  /**
   * Leaves a call in flight. Its callback stores the outcome in the system property {@code key}.
   */
  private long blockThenCount(String key) {
    BiConsumer<Object, Throwable> recordOutcome =
        (reply, failure) ->
            System.setProperty(
                key,
                failure instanceof RedisException e
                    ? e.reason() + ", may have run: " + e.mayHaveRun()
                    : String.valueOf(failure));
    // Preloads the callback's classes: on GlassFish and Payara an undeployed application can load
    // no further class.
    recordOutcome.accept(
        null, new RedisException(RedisException.Reason.TIMEOUT, false, "class preload"));
    var _ =
        factory.redis().async().execute("BLPOP", "never-filled", "120").whenComplete(recordOutcome);
    return factory.redis().incr(key);
  }
}
