package io.keyway.redis.consumer;

import io.keyway.redis.Topic;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The validated activation properties of a Pub/Sub bean. docs/messaging.md explains each. */
public record ChannelOptions(
    List<Topic> topics, List<String> keyspace, List<String> keyEvents, Duration stopTimeout) {

  public static ChannelOptions of(ActivationProperties properties) {
    return new ChannelOptions(
        Stream.of(
                properties.parseList("channels").stream().map(Topic::channel),
                properties.parseList("patterns").stream().map(Topic::pattern),
                properties.parseList("shardChannels").stream().map(Topic::shardChannel))
            .flatMap(topics -> topics)
            .toList(),
        properties.parseList("keyspace"),
        properties.parseList("keyEvents"),
        properties.stopTimeout());
  }

  public ChannelOptions {
    if (topics.isEmpty() && keyspace.isEmpty() && keyEvents.isEmpty()) {
      throw ActivationProperties.createInvalidException(
          "channels, patterns, shardChannels, keyspace or keyEvents must be set");
    }
  }

  /** Returns the topics of the keyspace notifications of a database. */
  List<Topic> buildNotificationTopics(int database) {
    return Stream.concat(
            keyspace.stream().map(keys -> "__keyspace@" + database + "__:" + keys),
            keyEvents.stream().map(event -> "__keyevent@" + database + "__:" + event))
        .map(Topic::pattern)
        .toList();
  }
}
