package io.keyway.redis.benchmarks.clients;

import glide.api.models.Batch;
import glide.api.models.configuration.AdvancedGlideClientConfiguration;
import glide.api.models.configuration.GlideClientConfiguration;
import glide.api.models.configuration.NodeAddress;
import glide.api.models.configuration.TlsAdvancedConfiguration;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Valkey GLIDE: one client for all callers, and one more for each thread that uses WATCH. */
final class GlideClient implements Client {
  private final GlideClientConfiguration configuration;
  private final glide.api.GlideClient shared;
  private final Map<Thread, glide.api.GlideClient> exclusive = new ConcurrentHashMap<>();

  GlideClient(Setup setup) {
    var advanced =
        AdvancedGlideClientConfiguration.builder().connectionTimeout(Setup.TIMEOUT_MILLIS);
    if (setup.tls()) {
      advanced.tlsAdvancedConfiguration(trusting(setup));
    }
    configuration =
        GlideClientConfiguration.builder()
            .address(address(setup))
            .useTLS(setup.tls())
            .requestTimeout(Setup.TIMEOUT_MILLIS)
            .inflightRequestsLimit(1000 + setup.callers())
            .advancedConfiguration(advanced.build())
            .build();
    shared = connect();
  }

  @Override
  public @Nullable String get(String key) {
    return shared.get(key).join();
  }

  @Override
  public void set(String key, String value) {
    shared.set(key, value).join();
  }

  @Override
  public List<String> range(String key) {
    return Arrays.asList(shared.lrange(key, 0, -1).join());
  }

  @Override
  public List<Object> getPipelined(List<String> keys) {
    Batch pipeline = new Batch(/* isAtomic= */ false);
    keys.forEach(pipeline::get);
    return Arrays.asList(shared.exec(pipeline, /* raiseOnError= */ true).join());
  }

  @Override
  public long incrementInBlock(String key, int times) {
    return increment(shared, key, times);
  }

  @Override
  public @Nullable String incrementWatched(String key) {
    var own = exclusive.computeIfAbsent(Thread.currentThread(), thread -> connect());
    own.watch(new String[] {key}).join();
    String read = own.get(key).join();
    increment(own, key, 1);
    return read;
  }

  @Override
  public void close() {
    try {
      shared.close();
      for (var own : exclusive.values()) {
        own.close();
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  private static long increment(glide.api.GlideClient client, String key, int times) {
    Batch block = new Batch(/* isAtomic= */ true);
    Batches.repeat(times, () -> block.incr(key));
    return (Long) client.exec(block, /* raiseOnError= */ true).join()[times - 1];
  }

  static NodeAddress address(Setup setup) {
    return NodeAddress.builder().host(setup.url().getHost()).port(setup.url().getPort()).build();
  }

  private static TlsAdvancedConfiguration trusting(Setup setup) {
    try {
      return TlsAdvancedConfiguration.builder()
          .rootCertificates(Files.readAllBytes(setup.authority()))
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private glide.api.GlideClient connect() {
    return glide.api.GlideClient.createClient(configuration).join();
  }
}
