package io.keyway.redis.client.pubsub;

import io.keyway.redis.Topic;
import java.util.List;

/** Recognizes the channels of keyspace notifications, which a cluster does not propagate. */
final class NotificationChannels {
  private static final List<String> PREFIXES =
      List.of(
          "__keyspace@",
          "__keyevent@",
          "__subkeyspace@",
          "__subkeyevent@",
          "__subkeyspaceitem@",
          "__subkeyspaceevent@");

  private NotificationChannels() {}

  static boolean isNotificationChannel(String channel) {
    return PREFIXES.stream().anyMatch(channel::startsWith);
  }

  /** Returns false only if {@code topic} matches no notification channel. */
  static boolean mayMatch(Topic topic) {
    return switch (topic.kind()) {
      case CHANNEL -> isNotificationChannel(topic.name());
      case PATTERN -> PREFIXES.stream().anyMatch(prefix -> mayMatchPrefix(topic.name(), prefix));
      case SHARD_CHANNEL -> false;
    };
  }

  /** Compares the glob up to its first asterisk or character class, which may match anything. */
  private static boolean mayMatchPrefix(String glob, String prefix) {
    int globIndex = 0;
    for (int i = 0; i < prefix.length(); i++) {
      if (globIndex == glob.length()) {
        return false;
      }
      char token = glob.charAt(globIndex++);
      if (token == '*' || token == '[') {
        return true;
      }
      boolean escaped = token == '\\' && globIndex < glob.length();
      char literal = escaped ? glob.charAt(globIndex++) : token;
      if (token != '?' && literal != prefix.charAt(i)) {
        return false;
      }
    }
    return true;
  }
}
