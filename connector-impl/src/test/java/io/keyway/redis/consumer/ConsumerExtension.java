package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.config.Settings;
import io.keyway.redis.messaging.ChannelListener;
import io.keyway.redis.messaging.StreamListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs one test's consumers without a container, and stops them after it. */
final class ConsumerExtension implements AfterEachCallback {
  private final ClientRegistry clients = new ClientRegistry();
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final List<AbstractConsumer> started = new ArrayList<>();

  /** Blocks a listener until {@code latch} opens. */
  static void awaitLatch(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Parses each element as {@code name=value}. */
  static ActivationProperties parseProperties(String... properties) {
    Map<String, String> all = new HashMap<>();
    for (String property : properties) {
      String[] parts = property.split("=", 2);
      all.put(parts[0], parts[1]);
    }
    return new ActivationProperties(all);
  }

  static <L> ListenerEndpoint<L> createEndpoint(L listener) {
    return new ListenerEndpoint<>() {
      @Override
      public Throwable deliver(String method, Consumer<L> call) {
        try {
          call.accept(listener);
          return null;
        } catch (RuntimeException e) {
          return e;
        }
      }

      @Override
      public void close() {}
    };
  }

  ConsumerContext createContext(Supplier<Settings> settings) {
    return new ConsumerContext("Bean", settings, clients, executor);
  }

  ConsumerContext createContext(String url) {
    return createContext(() -> Settings.fromUrl(url));
  }

  Client createClient(String url) {
    return clients.createDedicatedClient(Settings.fromUrl(url), executor);
  }

  StreamConsumer startStreamConsumer(String url, StreamListener listener, String... properties) {
    var options = StreamOptions.of(parseProperties(properties));
    return start(new StreamConsumer(options, createContext(url), () -> createEndpoint(listener)));
  }

  ChannelConsumer startChannelConsumer(String url, ChannelListener listener, String... properties) {
    var consumer = start(createChannelConsumer(url, listener, properties));
    waitUntil(consumer::isConnected);
    return consumer;
  }

  ChannelConsumer createChannelConsumer(
      String url, ChannelListener listener, String... properties) {
    var options = ChannelOptions.of(parseProperties(properties));
    return new ChannelConsumer(options, createContext(url), () -> createEndpoint(listener));
  }

  <F extends AbstractConsumer> F start(F consumer) {
    started.add(consumer);
    consumer.start();
    return consumer;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    started.forEach(AbstractConsumer::stop);
    executor.shutdownNow();
    started.forEach(AbstractConsumer::stopAndWait);
    assertThat(clients.closeAndWait(Duration.ofSeconds(30))).isEmpty();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("keyway-consumer"));
  }
}
