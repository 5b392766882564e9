package io.keyway.redis.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.config.Address;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tags the cursors of SCAN, HSCAN, SSCAN and ZSCAN on one socket with the server that issued them.
 *
 * <p>Each server process seeds its hash tables at random, so after a failover or restart an old
 * cursor would skip elements without an error. If another server answers a tagged cursor, the page
 * is replaced by an empty one whose cursor restarts the scan. Nothing is sent twice.
 *
 * <p>A tagged cursor is a 7-digit tag and the server's cursor, padded to 12 digits. It is still a
 * number, and fits a {@code long} unless the server's cursor is longer. Other cursors are sent as
 * they are. An instance is confined to the event loop.
 */
public final class ScanCursorCodec {
  private static final Pattern TAGGED_CURSOR =
      Pattern.compile("([1-8]\\d{6})(?=\\d{12})0*(\\d{1,20})");
  private static final Pattern SERVER_CURSOR = Pattern.compile("\\d{1,20}");
  private static final Pattern RUN_ID_IN_INFO = Pattern.compile("(?m)^run_id:(\\w+)");
  private static final Set<Reply.Type> TEXT_TYPES =
      Set.of(Reply.Type.BULK_STRING, Reply.Type.VERBATIM_STRING);
  private static final int MIN_TAG = 1_000_000;
  private static final int TAG_COUNT = 8_000_000;
  private static final int MIN_CURSOR_DIGITS = 12;
  private static final int MAX_CURSOR_BYTES = 27;
  private static final String START_AND_END = "0";

  /** The commands of the current MULTI, whose results arrive in the reply to EXEC. */
  private final List<Command<?>> queuedCommands = new ArrayList<>();

  private final Supplier<@Nullable Reply> serverInfo;
  private final Supplier<Address> serverAddress;

  /** Identifies the server by the {@code run_id} in its reply to INFO, or else by its address. */
  public ScanCursorCodec(Supplier<@Nullable Reply> serverInfo, Supplier<Address> serverAddress) {
    this.serverInfo = serverInfo;
    this.serverAddress = serverAddress;
  }

  private String computeServerTag() {
    Reply info = serverInfo.get();
    byte[] bytes = info != null && TEXT_TYPES.contains(info.type()) ? info.asBytes() : null;
    // Not strict: INFO has paths in any encoding.
    String text = bytes == null ? "" : new String(bytes, UTF_8);
    Matcher runId = RUN_ID_IN_INFO.matcher(requireNonNull(text));
    String serverId = runId.find() ? runId.group(1) : serverAddress.get().toString();
    return Integer.toString(MIN_TAG + Math.floorMod(serverId.hashCode(), TAG_COUNT));
  }

  /** Returns {@code command} with the cursor that the server issued. */
  public static Command<?> removeTag(Command<?> command) {
    Matcher cursor = matchTaggedCursor(command);
    if (cursor == null) {
      return command;
    }
    byte[][] arguments = new byte[command.size()][];
    Arrays.setAll(arguments, command::argument);
    arguments[findCursorIndex(command)] = cursor.group(2).getBytes(US_ASCII);
    return Command.of(arguments);
  }

  /** Returns the caller's reply to {@code command}. It must see all replies of a MULTI block. */
  public Reply tagReply(Command<?> command, Reply reply) {
    if (reply.type() == Reply.Type.SIMPLE_STRING && "QUEUED".equals(reply.asString())) {
      queuedCommands.add(command);
      return reply;
    }
    boolean isExec = command.name().equals("EXEC");
    Reply tagged = isExec ? tagExecResults(reply) : tagPage(command, reply);
    if (isExec || !reply.isError()) {
      queuedCommands.clear();
    }
    return tagged;
  }

  private Reply tagExecResults(Reply reply) {
    if (reply.type() != Reply.Type.ARRAY || reply.asList().size() != queuedCommands.size()) {
      return reply;
    }
    List<Reply> results = reply.asList();
    return Reply.of(
        IntStream.range(0, results.size())
            .mapToObj(i -> tagPage(queuedCommands.get(i), results.get(i)))
            .toList());
  }

  private Reply tagPage(Command<?> command, Reply reply) {
    if (findCursorIndex(command) < 0
        || reply.type() != Reply.Type.ARRAY
        || reply.asList().size() != 2
        || reply.asList().getFirst().type() != Reply.Type.BULK_STRING) {
      return reply;
    }
    String serverTag = computeServerTag();
    Matcher sent = matchTaggedCursor(command);
    if (sent != null && !sent.group(1).equals(serverTag) && !sent.group(2).equals(START_AND_END)) {
      return createPage(serverTag, START_AND_END, Reply.of(List.of()));
    }
    String next = requireNonNull(reply.asList().getFirst().asString());
    return next.equals(START_AND_END) || !SERVER_CURSOR.matcher(next).matches()
        ? reply
        : createPage(serverTag, next, reply.asList().getLast());
  }

  private static Reply createPage(String serverTag, String serverCursor, Reply elements) {
    String padding = "0".repeat(Math.max(0, MIN_CURSOR_DIGITS - serverCursor.length()));
    return Reply.of(List.of(Reply.of(serverTag + padding + serverCursor), elements));
  }

  private static @Nullable Matcher matchTaggedCursor(Command<?> command) {
    int index = findCursorIndex(command);
    if (index < 0 || index >= command.size() || command.argument(index).length > MAX_CURSOR_BYTES) {
      return null;
    }
    Matcher matcher = TAGGED_CURSOR.matcher(new String(command.argument(index), US_ASCII));
    return matcher.matches() ? matcher : null;
  }

  private static int findCursorIndex(Command<?> command) {
    return switch (command.name()) {
      case "SCAN" -> 1;
      case "HSCAN", "SSCAN", "ZSCAN" -> 2;
      default -> -1;
    };
  }
}
