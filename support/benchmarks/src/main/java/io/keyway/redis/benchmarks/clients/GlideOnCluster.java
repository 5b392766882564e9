package io.keyway.redis.benchmarks.clients;

import glide.api.GlideClusterClient;
import glide.api.models.ClusterBatch;
import glide.api.models.configuration.AdvancedGlideClusterClientConfiguration;
import glide.api.models.configuration.GlideClusterClientConfiguration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Valkey GLIDE's cluster client, one for all callers. */
final class GlideOnCluster implements Client {
  private final GlideClusterClient glide;

  GlideOnCluster(Setup setup) {
    glide =
        GlideClusterClient.createClient(
                GlideClusterClientConfiguration.builder()
                    .address(GlideClient.address(setup))
                    .requestTimeout(Setup.TIMEOUT_MILLIS)
                    .advancedConfiguration(
                        AdvancedGlideClusterClientConfiguration.builder()
                            .connectionTimeout(Setup.TIMEOUT_MILLIS)
                            .build())
                    .build())
            .join();
  }

  @Override
  public @Nullable String get(String key) {
    return glide.get(key).join();
  }

  @Override
  public List<Object> getPipelined(List<String> keys) {
    ClusterBatch pipeline = new ClusterBatch(/* isAtomic= */ false);
    keys.forEach(pipeline::get);
    return Arrays.asList(glide.exec(pipeline, /* raiseOnError= */ true).join());
  }

  @Override
  public void close() {
    try {
      glide.close();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }
}
