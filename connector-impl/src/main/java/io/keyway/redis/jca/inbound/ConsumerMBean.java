package io.keyway.redis.jca.inbound;

/** The management interface of any message-driven bean. docs/messaging.md explains each member. */
public interface ConsumerMBean {
  String getState();

  boolean isConnected();

  boolean isPaused();

  long getDelivered();

  long getFailed();

  long getDropped();

  void pause();

  void resume();
}
