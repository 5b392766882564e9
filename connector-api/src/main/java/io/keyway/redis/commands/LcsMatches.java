package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.getField;
import static io.keyway.redis.commands.Replies.listOf;

import io.keyway.redis.Reply;
import java.util.List;

/**
 * The positions of the longest common subsequence of two strings.
 *
 * @param length its length in bytes
 * @param matches its runs of adjacent bytes, last first
 */
public record LcsMatches(long length, List<Match> matches) {
  static LcsMatches read(Reply reply) {
    return new LcsMatches(
        getField(reply, "len").asLong(), listOf(getField(reply, "matches"), Match::read));
  }

  /**
   * A run of bytes that both strings have.
   *
   * @param firstOffset where it starts in the first string
   * @param secondOffset where it starts in the second string
   * @param length how many bytes it has
   */
  public record Match(long firstOffset, long secondOffset, long length) {
    static Match read(Reply reply) {
      return new Match(
          getElement(getElement(reply, 0), 0).asLong(),
          getElement(getElement(reply, 1), 0).asLong(),
          getElement(reply, 2).asLong());
    }
  }
}
