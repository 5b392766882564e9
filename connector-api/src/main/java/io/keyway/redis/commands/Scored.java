package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.pairsOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Reply;
import java.util.List;
import java.util.function.Function;

/**
 * A member of a sorted set with its score.
 *
 * @param <V> the type of members
 * @param member the member
 * @param score its score
 */
public record Scored<V>(V member, double score) {
  static <V> Function<Reply, List<Scored<V>>> listReader(Codecs<?, V> codecs) {
    return pairsOf((member, score) -> new Scored<>(codecs.value(member), score.asDouble()));
  }

  /** Omits the stored member. */
  @Override
  public String toString() {
    return "Scored[score=" + score + "]";
  }
}
