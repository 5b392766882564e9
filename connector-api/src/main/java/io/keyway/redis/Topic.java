package io.keyway.redis;

import java.util.Objects;

/**
 * A subscription target: a channel, a pattern of channels, or a shard channel.
 *
 * @param kind how the server matches the name
 * @param name the channel or pattern, sent as UTF-8
 */
public record Topic(Kind kind, String name) {
  /** The server's three subscription types. */
  public enum Kind {
    /** SUBSCRIBE. */
    CHANNEL,
    /** PSUBSCRIBE. */
    PATTERN,
    /** SSUBSCRIBE. */
    SHARD_CHANNEL
  }

  /** Pairs a kind and a name. */
  public Topic {
    Objects.requireNonNull(kind, "kind");
    StrictUtf8.requireWellFormed(Objects.requireNonNull(name, "name"));
  }

  /** Returns the topic of the PUBLISH channel with exactly this name. */
  public static Topic channel(String name) {
    return new Topic(Kind.CHANNEL, name);
  }

  /** Returns the topic of all PUBLISH channels that match a glob, such as {@code orders.*}. */
  public static Topic pattern(String glob) {
    return new Topic(Kind.PATTERN, glob);
  }

  /** Returns the topic of the SPUBLISH shard channel with this name. Needs Redis 7 or Valkey. */
  public static Topic shardChannel(String name) {
    return new Topic(Kind.SHARD_CHANNEL, name);
  }
}
