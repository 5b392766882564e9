package io.keyway.redis.jca.inbound;

import io.keyway.redis.consumer.ActivationProperties;
import io.keyway.redis.consumer.StreamOptions;
import org.jspecify.annotations.Nullable;

/** The activation properties of a {@link io.keyway.redis.messaging.StreamListener}. */
public sealed class StreamActivationSpec extends RedisActivationSpec permits TypedActivationSpec {
  private static final long serialVersionUID = 1L;

  /** Called by the container. */
  public StreamActivationSpec() {}

  @Override
  StreamOptions parseOptions(ActivationProperties values) {
    return StreamOptions.of(values);
  }

  public @Nullable String getStream() {
    return getProperty("stream");
  }

  public void setStream(@Nullable String value) {
    setProperty("stream", value);
  }

  public @Nullable String getGroup() {
    return getProperty("group");
  }

  public void setGroup(@Nullable String value) {
    setProperty("group", value);
  }

  public @Nullable String getStartAt() {
    return getProperty("startAt");
  }

  public void setStartAt(@Nullable String value) {
    setProperty("startAt", value);
  }

  public @Nullable String getConcurrency() {
    return getProperty("concurrency");
  }

  public void setConcurrency(@Nullable String value) {
    setProperty("concurrency", value);
  }

  public @Nullable String getBatchSize() {
    return getProperty("batchSize");
  }

  public void setBatchSize(@Nullable String value) {
    setProperty("batchSize", value);
  }

  public @Nullable String getMaxDeliveries() {
    return getProperty("maxDeliveries");
  }

  public void setMaxDeliveries(@Nullable String value) {
    setProperty("maxDeliveries", value);
  }

  public @Nullable String getRetryDelay() {
    return getProperty("retryDelay");
  }

  public void setRetryDelay(@Nullable String value) {
    setProperty("retryDelay", value);
  }

  public @Nullable String getMaxRetryDelay() {
    return getProperty("maxRetryDelay");
  }

  public void setMaxRetryDelay(@Nullable String value) {
    setProperty("maxRetryDelay", value);
  }

  public @Nullable String getClaimAfter() {
    return getProperty("claimAfter");
  }

  public void setClaimAfter(@Nullable String value) {
    setProperty("claimAfter", value);
  }

  public @Nullable String getTrimAcknowledged() {
    return getProperty("trimAcknowledged");
  }

  public void setTrimAcknowledged(@Nullable String value) {
    setProperty("trimAcknowledged", value);
  }
}
