package io.keyway.redis.jca.inbound;

import io.keyway.redis.consumer.AbstractConsumer;

/** The MBean of a Pub/Sub bean, and the base class of a stream bean's MBean. */
class ConsumerControl implements ConsumerMBean {
  private final AbstractConsumer consumer;

  ConsumerControl(AbstractConsumer consumer) {
    this.consumer = consumer;
  }

  @Override
  public String getState() {
    return consumer.getState().name();
  }

  @Override
  public boolean isConnected() {
    return consumer.isConnected();
  }

  @Override
  public boolean isPaused() {
    return consumer.isPaused();
  }

  @Override
  public long getDelivered() {
    return consumer.counters().delivered().sum();
  }

  @Override
  public long getFailed() {
    return consumer.counters().failed().sum();
  }

  @Override
  public long getDropped() {
    return consumer.countDropped();
  }

  @Override
  public void pause() {
    consumer.pause();
  }

  @Override
  public void resume() {
    consumer.resume();
  }
}
