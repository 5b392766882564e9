package io.keyway.redis.topology;

import io.keyway.redis.Reply;
import io.keyway.redis.spi.HashSlots;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A cluster node's reply that it did not run a command, and where or when to try again.
 *
 * @param host as announced; empty for the host that replied
 */
public record Redirect(Kind kind, int slot, String host, int port) {
  public enum Kind {
    /** The slot has a new owner. */
    MOVED,
    /** The slot is migrating, and this node does not have the keys. */
    ASK,
    /** No node can run the command now: TRYAGAIN, CLUSTERDOWN or an unknown target host. */
    LATER
  }

  public static final Redirect LATER = new Redirect(Kind.LATER, HashSlots.NONE, "", 0);

  /** An IPv6 address comes without brackets, so the port is what follows the last colon. */
  private static final Pattern MOVED_OR_ASK =
      Pattern.compile("(MOVED|ASK) (\\d{1,5}) (\\S*):(\\d{1,5})");

  /** The server appends the script location to any error that a running script raises. */
  public static boolean wasRaisedByScript(Reply error) {
    return error.errorMessage().contains(" script: ");
  }

  /** Returns the redirect that a reply is, if it is one. */
  public static @Nullable Redirect of(Reply reply) {
    if (!reply.isError() || wasRaisedByScript(reply)) {
      return null;
    }
    if (reply.isError("TRYAGAIN") || reply.isError("CLUSTERDOWN")) {
      return LATER;
    }
    Matcher matcher = MOVED_OR_ASK.matcher(reply.errorMessage());
    if (!matcher.matches() || Integer.parseInt(matcher.group(2)) >= HashSlots.COUNT) {
      return null;
    }
    return matcher.group(3).equals(SlotMap.UNKNOWN_HOST)
        ? LATER
        : new Redirect(
            Kind.valueOf(matcher.group(1)),
            Integer.parseInt(matcher.group(2)),
            matcher.group(3),
            Integer.parseInt(matcher.group(4)));
  }
}
