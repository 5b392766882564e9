package io.keyway.redis.jca.inbound;

import io.keyway.redis.consumer.ActivationProperties;
import io.keyway.redis.consumer.StreamOptions;

/** The activation properties of a {@link io.keyway.redis.messaging.TypedListener}. */
public final class TypedActivationSpec extends StreamActivationSpec {
  private static final long serialVersionUID = 1L;

  /** Called by the container. */
  public TypedActivationSpec() {}

  @Override
  StreamOptions parseOptions(ActivationProperties properties) {
    return StreamOptions.ofTyped(properties);
  }
}
