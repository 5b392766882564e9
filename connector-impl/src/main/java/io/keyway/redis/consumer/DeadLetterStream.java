package io.keyway.redis.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An operator's access to one group's dead letters. No payload leaves Redis, so a letter that is
 * too large to read can be handled too. It is thread-safe.
 */
public final class DeadLetterStream {
  private static final Script LIST = ConsumerGroup.loadScript("list-dead-letters.lua");
  private static final Script REPLAY = ConsumerGroup.loadScript("replay.lua");
  private static final Script DISCARD = ConsumerGroup.loadScript("discard.lua");
  private static final Pattern ID = Pattern.compile("\\d{1,20}-\\d{1,20}");
  private static final int REPLAY_BATCH_SIZE = 100;
  private static final int MAX_LISTED_COUNT = 1000;

  /**
   * A dead letter without its payload.
   *
   * @param id its id in the dead-letter stream
   * @param entryId the id that its listener saw
   * @param sizeBytes the size of its field names and values
   */
  public record Letter(String id, String entryId, long deliveries, String reason, long sizeBytes) {}

  private final ConsumerGroup group;

  DeadLetterStream(ConsumerGroup group) {
    this.group = group;
  }

  /** Returns up to {@code maxCount} letters after {@code afterId}, or the oldest if it is blank. */
  public List<Letter> list(@Nullable String afterId, int maxCount) {
    if (maxCount < 1 || maxCount > MAX_LISTED_COUNT) {
      throw new IllegalArgumentException(
          "maxCount must be from 1 to " + MAX_LISTED_COUNT + ", not " + maxCount);
    }
    String start = afterId == null || afterId.isBlank() ? "-" : "(" + parseId(afterId);
    List<Letter> letters = new ArrayList<>();
    while (letters.size() < maxCount) {
      var call = group.buildScriptCall(LIST).arg(start).arg(maxCount - letters.size());
      List<Reply> page = group.runScript(call).asList();
      if (page.isEmpty()) {
        break;
      }
      page.forEach(letter -> letters.add(parseLetter(letter.asList())));
      start = "(" + letters.getLast().id();
    }
    return letters;
  }

  private static Letter parseLetter(List<Reply> parts) {
    return new Letter(
        decodeText(parts.get(0)),
        decodeText(parts.get(1)),
        parts.get(2).asLong(),
        decodeText(parts.get(3)),
        parts.get(4).asLong());
  }

  /** Not strict, so that one malformed letter does not hide the others. */
  private static String decodeText(Reply reply) {
    return new String(requireNonNull(reply.asBytes()), UTF_8);
  }

  /** Replays the oldest letters, but none that arrives meanwhile. Returns how many. */
  long replayOldest(long maxCount) {
    String highestId = "+";
    long replayedCount = 0;
    for (long movedCount = 1; movedCount > 0 && replayedCount < maxCount; ) {
      long count = Math.min(maxCount - replayedCount, REPLAY_BATCH_SIZE);
      List<Reply> reply = replayRange("-", highestId, count);
      movedCount = reply.getFirst().asLong();
      replayedCount += movedCount;
      highestId = decodeText(reply.get(1));
    }
    return replayedCount;
  }

  /** Replays one letter. Returns false if no letter has that id. */
  public boolean replay(@Nullable String id) {
    String parsedId = parseId(id);
    return replayRange(parsedId, parsedId, 1).getFirst().asLong() == 1;
  }

  private List<Reply> replayRange(String lowestId, String highestId, long maxCount) {
    var call = group.buildScriptCall(REPLAY).arg(lowestId).arg(highestId).arg(maxCount);
    return group.runScript(call).asList();
  }

  /** Deletes one letter. Returns false if no letter has that id. */
  public boolean discard(@Nullable String id) {
    return group.runScript(group.buildScriptCall(DISCARD).arg(parseId(id))).asLong() == 1;
  }

  /** Redis would read a partial id, or - and +, as a range. */
  private static String parseId(@Nullable String text) {
    if (text == null || !ID.matcher(text.strip()).matches()) {
      throw new IllegalArgumentException("the id must have the form 1700000000000-0");
    }
    return text.strip();
  }
}
