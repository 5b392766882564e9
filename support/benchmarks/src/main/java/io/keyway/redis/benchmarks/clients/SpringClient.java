package io.keyway.redis.benchmarks.clients;

import io.lettuce.core.api.StatefulConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.context.Lifecycle;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettucePoolingClientConfiguration;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.StreamOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;

/**
 * Spring Data Redis's stream listener container: pooled connections, so that a blocking read opens
 * none, large batches, and the acknowledgement in the listener, as its manual shows. Its {@code
 * receiveAutoAck} is no match, since that reads with NOACK and so loses what a crash interrupts.
 */
final class SpringClient implements Client {
  /** As large as it can be while each of eight listeners gets its share of a backlog. */
  private static final int BATCH_SIZE = 250;

  /** Enough for each listener's read and acknowledgement, and the caller. */
  private static final int POOL_SIZE = 32;

  private final String name;
  private final Lifecycle factory;
  private final StringRedisTemplate template;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final StreamMessageListenerContainer<String, MapRecord<String, String, String>> container;

  private <F extends RedisConnectionFactory & Lifecycle> SpringClient(String name, F factory) {
    factory.start();
    this.name = name;
    this.factory = factory;
    this.template = new StringRedisTemplate(factory);
    this.container =
        StreamMessageListenerContainer.create(
            factory,
            StreamMessageListenerContainerOptions.builder()
                .batchSize(BATCH_SIZE)
                .pollTimeout(Duration.ofMillis(100))
                .executor(threads)
                .build());
  }

  static Client onLettuce(Setup setup) {
    var pooled =
        LettucePoolingClientConfiguration.builder()
            .poolConfig(Setup.<StatefulConnection<?, ?>>poolOf(POOL_SIZE))
            .build();
    return new SpringClient("spring-lettuce", new LettuceConnectionFactory(server(setup), pooled));
  }

  static Client onJedis(Setup setup) {
    var pooled =
        JedisClientConfiguration.builder().usePooling().poolConfig(Setup.poolOf(POOL_SIZE)).build();
    return new SpringClient("spring-jedis", new JedisConnectionFactory(server(setup), pooled));
  }

  private static RedisStandaloneConfiguration server(Setup setup) {
    return new RedisStandaloneConfiguration(setup.url().getHost(), setup.url().getPort());
  }

  @Override
  public ConsumedStream listen(int listeners, Consumer<@Nullable String> listener) {
    String stream = name + "-inbox";
    StreamOperations<String, String, String> streams = template.opsForStream();
    template.delete(stream);
    streams.createGroup(stream, ConsumedStream.GROUP);
    for (int i = 0; i < listeners; i++) {
      container.receive(
          org.springframework.data.redis.connection.stream.Consumer.from(
              ConsumedStream.GROUP, "c" + i),
          StreamOffset.create(stream, ReadOffset.lastConsumed()),
          message -> {
            listener.accept(message.getValue().get(ConsumedStream.FIELD));
            streams.acknowledge(ConsumedStream.GROUP, message);
          });
    }
    container.start();
    return new ConsumedStream() {
      @Override
      public void add(String value) {
        streams.add(stream, Map.of(FIELD, value));
      }

      @Override
      public long evaluate(String script, String... arguments) {
        return template.execute(
            RedisScript.of(script, Long.class), List.of(stream), (Object[]) arguments);
      }
    };
  }

  /** Decodes with Jackson, the library of Spring's JSON serializers. */
  @Override
  public ConsumedStream listenTyped(int listeners, Consumer<@Nullable String> listener) {
    ObjectReader reader = new ObjectMapper().readerFor(Order.class);
    return listen(
        listeners, json -> listener.accept(reader.<Order>readValue(json).getVerifiedNote()));
  }

  @Override
  public @Nullable String get(String key) {
    throw new Unsupported();
  }

  @Override
  public List<String> getPipelined(List<String> keys) {
    throw new Unsupported();
  }

  @Override
  public void close() {
    container.stop();
    threads.shutdown();
    try {
      threads.awaitTermination(Setup.TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    factory.stop();
  }
}
