package io.keyway.redis.jca.inbound;

import io.keyway.redis.consumer.ActivationProperties;
import io.keyway.redis.consumer.ChannelOptions;
import org.jspecify.annotations.Nullable;

/** The activation properties of a {@link io.keyway.redis.messaging.ChannelListener}. */
public final class ChannelActivationSpec extends RedisActivationSpec {
  private static final long serialVersionUID = 1L;

  /** Called by the container. */
  public ChannelActivationSpec() {}

  @Override
  ChannelOptions parseOptions(ActivationProperties values) {
    return ChannelOptions.of(values);
  }

  public @Nullable String getChannels() {
    return getProperty("channels");
  }

  public void setChannels(@Nullable String value) {
    setProperty("channels", value);
  }

  public @Nullable String getPatterns() {
    return getProperty("patterns");
  }

  public void setPatterns(@Nullable String value) {
    setProperty("patterns", value);
  }

  public @Nullable String getShardChannels() {
    return getProperty("shardChannels");
  }

  public void setShardChannels(@Nullable String value) {
    setProperty("shardChannels", value);
  }

  public @Nullable String getKeyspace() {
    return getProperty("keyspace");
  }

  public void setKeyspace(@Nullable String value) {
    setProperty("keyspace", value);
  }

  public @Nullable String getKeyEvents() {
    return getProperty("keyEvents");
  }

  public void setKeyEvents(@Nullable String value) {
    setProperty("keyEvents", value);
  }
}
