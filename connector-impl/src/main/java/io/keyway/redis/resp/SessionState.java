package io.keyway.redis.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.Set;

/** The server-side state of one leased socket, as the server's replies show it. Not thread-safe. */
public final class SessionState {
  /** The commands whose state {@link #isTransactionOpen} follows from start to end. */
  public static final Set<String> TRANSACTION_COMMANDS =
      Set.of("WATCH", "UNWATCH", "MULTI", "EXEC", "DISCARD");

  private boolean watching;
  private boolean inMulti;
  private boolean nextCommandMarked;
  private boolean loginChanged;

  /** Returns to the state after a handshake. */
  public void clear() {
    watching = false;
    inMulti = false;
    nextCommandMarked = false;
    loginChanged = false;
  }

  public void observeReply(Command<?> command, Reply reply) {
    boolean succeeded = !reply.isError();
    nextCommandMarked = false;
    switch (command.name()) {
      case "WATCH" -> watching = true; // A failed one may have watched some of its keys.
      case "UNWATCH" -> watching &= inMulti || !succeeded;
      case "MULTI" -> inMulti |= succeeded;
      case "EXEC", "DISCARD" -> {
        boolean ended = succeeded || reply.isError("EXECABORT");
        watching &= !ended;
        inMulti &= !ended;
      }
      case "AUTH", "HELLO", "RESET" -> loginChanged |= succeeded;
      case "ASKING" -> nextCommandMarked = succeeded;
      case "CLIENT" -> nextCommandMarked = succeeded && isCaching(command);
      default -> {}
    }
  }

  private static boolean isCaching(Command<?> client) {
    return client.size() > 1
        && new String(client.argument(1), US_ASCII).equalsIgnoreCase("CACHING");
  }

  /** Returns whether a WATCH or MULTI may still be in effect. */
  public boolean isTransactionOpen() {
    return watching || inMulti;
  }

  /** Returns whether the next command would be queued, or would consume ASKING or CACHING. */
  public boolean affectsNextCommand() {
    return inMulti || nextCommandMarked;
  }

  public boolean isLoginChanged() {
    return loginChanged;
  }
}
