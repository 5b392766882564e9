package io.keyway.redis.consumer;

import java.util.concurrent.atomic.LongAdder;

/** One consumer's message counts since it started. docs/messaging.md explains each. */
public record DeliveryCounters(
    LongAdder delivered, LongAdder failed, LongAdder deadLettered, LongAdder dropped) {
  DeliveryCounters() {
    this(new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder());
  }
}
