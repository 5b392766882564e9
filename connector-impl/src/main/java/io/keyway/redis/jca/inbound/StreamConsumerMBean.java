package io.keyway.redis.jca.inbound;

import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/** The management interface of a stream bean. docs/messaging.md explains each member. */
public interface StreamConsumerMBean extends ConsumerMBean {
  String getStream();

  String getGroup();

  long getDeadLettered();

  long getPending();

  long getLag();

  long getDeadLetters();

  long replayDeadLetters(long maxEntries);

  CompositeData[] listDeadLetters(@Nullable String afterId, int maxCount);

  boolean replayDeadLetter(String id);

  boolean discardDeadLetter(String id);
}
