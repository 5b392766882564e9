package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;

import io.keyway.redis.Reply;

/**
 * A sorted set member's rank and score.
 *
 * @param rank its position, from 0
 * @param score its score
 */
public record Ranked(long rank, double score) {
  static Ranked read(Reply reply) {
    return new Ranked(getElement(reply, 0).asLong(), getElement(reply, 1).asDouble());
  }
}
