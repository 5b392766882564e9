package io.keyway.redis.consumer;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a bean's keyspace notifications against the server's {@code notify-keyspace-events}. */
final class NotificationFlags {
  private static final String FLAGS_IMPLIED_BY_A = "g$lshzxetd";
  private static final String OTHER_EVENT_FLAGS = "mnoc";
  private static final String MODULE_FLAG = "d";

  /** The events that each flag enables. */
  private static final Map<String, String> EVENTS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry(
                  "g",
                  "del rename_from rename_to move_from move_to copy_to restore expire persist"),
              Map.entry("$", "set setrange incrby incrbyfloat append setbit pfadd"),
              Map.entry("l", "lpush rpush lpop rpop linsert lset lrem ltrim sortstore"),
              Map.entry("s", "sadd srem spop sinterstore sunionstore sdiffstore"),
              Map.entry("h", "hset hincrby hincrbyfloat hdel hexpire hexpired hpersist"),
              Map.entry(
                  "z",
                  "zadd zincr zrem zremrangebyscore zremrangebyrank zremrangebylex zpopmin zpopmax"
                      + " zinterstore zunionstore zdiffstore zrangestore georadiusstore"
                      + " geosearchstore"),
              Map.entry(
                  "t",
                  "xadd xdel xtrim xsetid xgroup-create xgroup-createconsumer xgroup-delconsumer"
                      + " xgroup-destroy xgroup-setid"),
              Map.entry("x", "expired"),
              Map.entry("e", "evicted"),
              Map.entry("m", "keymiss"),
              Map.entry("n", "new"),
              Map.entry("o", "overwritten"),
              Map.entry("c", "type_changed")));

  private NotificationFlags() {}

  /** Returns why the server does not send some of the bean's notifications, or null. */
  static @Nullable String findProblem(ChannelOptions options, String setting) {
    String flags = setting.replace("A", FLAGS_IMPLIED_BY_A);
    if (!options.keyspace().isEmpty()) {
      if (!flags.contains("K")) {
        return describeMissingFlag(setting, "K", "keyspace");
      } else if (!containsAny(flags, FLAGS_IMPLIED_BY_A + OTHER_EVENT_FLAGS)) {
        return describeMissingFlag(setting, "A or that of one event class", "keyspace");
      }
    }
    for (String event : options.keyEvents()) {
      String eventFlags = findFlags(event);
      if (!flags.contains("E")) {
        return describeMissingFlag(setting, "E", "keyEvents");
      } else if (!eventFlags.isEmpty() && !containsAny(flags, eventFlags)) {
        String alternatives = String.join(" or ", eventFlags.split(""));
        return describeMissingFlag(setting, alternatives, "keyEvents=" + event);
      }
    }
    return null;
  }

  /** Returns the events that are misspelled, or newer than this class. */
  static List<String> listUnknownEvents(ChannelOptions options) {
    return options.keyEvents().stream().filter(event -> findFlags(event).isEmpty()).toList();
  }

  /** Returns the flags that enable any event that matches {@code glob}. */
  private static String findFlags(String glob) {
    if (glob.contains(".")) {
      return MODULE_FLAG; // Such as json.set.
    }
    // A character class is treated as any one character.
    String literal = Pattern.quote(glob.replaceAll("\\[[^]]*]", "?"));
    Pattern pattern = Pattern.compile(literal.replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q"));
    return EVENTS.entrySet().stream()
        .filter(
            entry -> Stream.of(entry.getValue().split(" ")).anyMatch(pattern.asMatchPredicate()))
        .map(Map.Entry::getKey)
        .collect(Collectors.joining());
  }

  private static boolean containsAny(String flags, String candidates) {
    return candidates.chars().anyMatch(flag -> flags.indexOf(flag) >= 0);
  }

  private static String describeMissingFlag(String setting, String flag, String property) {
    return "notify-keyspace-events is \"%s\" and lacks the flag %s, which %s needs"
        .formatted(setting, flag, property);
  }
}
