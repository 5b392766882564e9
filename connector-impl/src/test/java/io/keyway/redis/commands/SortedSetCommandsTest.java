package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;

class SortedSetCommandsTest extends CommandCases {
  private static final Map<String, Double> ABCD = Map.of("a", 1.0, "b", 2.0, "c", 3.0, "d", 4.0);
  private static final Map<String, Double> WEIGHTS = Map.of("x", 10.0, "y", 1.0);

  SortedSetCommandsTest() {
    super("sorted-set");
  }

  @Case
  void adding() {
    assertThat(redis.zadd("z", 1, "a")).isTrue();
    assertThat(redis.zadd("z", When.XX, 2, "b")).isFalse();
    assertThat(redis.zadd("z", Map.of("a", 2.0, "b", 2.0))).isEqualTo(1);
    assertThat(redis.zadd("z", When.NX, Map.of("a", 9.0, "c", 3.0))).isEqualTo(1);
    assertThat(redis.zaddCh("z", Map.of("a", 1.0, "b", 2.0))).isEqualTo(1);
    assertThat(redis.zaddCh("z", When.XX_GT, Map.of("a", 0.0, "b", 5.0, "new", 1.0))).isEqualTo(1);
    assertThat(redis.zaddIncr("z", When.LT, 1, "a")).isNull();
    assertThat(redis.zaddIncr("z", When.GT, 0.5, "a")).isEqualTo(1.5);
    assertThat(redis.zincrby("z", 0.25, "c")).isEqualTo(3.25);
    assertThat(redis.zrem("z", "b", "none")).isEqualTo(1);
    assertThat(redis.zcard("z")).isEqualTo(2);
    assertThat(redis.zmscore("z", "a", "b", "c")).containsExactly(1.5, null, 3.25);
  }

  @Case
  void extremeScores() {
    for (double score :
        new double[] {Double.NEGATIVE_INFINITY, -1e300, 1e-300, 0.1, Double.POSITIVE_INFINITY}) {
      redis.zadd("z", score, "a");
      assertThat(redis.zscore("z", "a")).isEqualTo(score);
      assertThat(redis.zcount("z", ScoreRange.between(score, score))).isEqualTo(1);
      assertThat(redis.zcount("z", ScoreRange.atMost(score).excludingMax())).isEqualTo(0);
    }
    assertThat(redis.zscore("z", "none")).isNull();
  }

  @Case
  void ranks() {
    redis.zadd("z", ABCD);
    assertThat(redis.zrank("z", "b")).isEqualTo(1);
    assertThat(redis.zrevrank("z", "b")).isEqualTo(2);
    assertThat(redis.zrank("z", "none")).isNull();
  }

  @Case(redis = "7.2")
  void ranksWithScores() {
    redis.zadd("z", ABCD);
    assertThat(redis.zrankWithScore("z", "b")).isEqualTo(new Ranked(1, 2));
    assertThat(redis.zrevrankWithScore("z", "b")).isEqualTo(new Ranked(2, 2));
    assertThat(redis.zrankWithScore("z", "none")).isNull();
  }

  @Case
  void randomMembers() {
    assertThat(redis.zrandmember("z")).isNull();
    redis.zadd("z", 1.5, "a");
    assertThat(redis.zrandmember("z")).isEqualTo("a");
    assertThat(redis.zrandmember("z", 2)).containsExactly("a");
    assertThat(redis.zrandmemberWithScores("z", -2))
        .containsExactly(scored("a", 1.5), scored("a", 1.5));
  }

  @Case
  void pops() {
    redis.zadd("z", ABCD);
    assertThat(redis.zpopmin("z")).isEqualTo(scored("a", 1));
    assertThat(redis.zpopmax("z")).isEqualTo(scored("d", 4));
    assertThat(redis.zpopmax("z", 1)).containsExactly(scored("c", 3));
    assertThat(redis.zpopmin("z", 5)).containsExactly(scored("b", 2));
    assertThat(redis.zpopmin("z")).isNull();
    assertThat(redis.zpopmax("z", 1)).isEmpty();
  }

  @Case
  void blockingPops() {
    assertThat(redis.bzpopmin(MIN_TIMEOUT, "z")).isNull();
    redis.zadd("z", ABCD);
    assertThat(redis.bzpopmin(HOUR, "none", "z")).isEqualTo(pair("z", scored("a", 1)));
    assertThat(redis.bzpopmax(HOUR, "none", "z")).isEqualTo(pair("z", scored("d", 4)));
  }

  @Case(redis = "7.0")
  void popsFromSeveralSets() {
    redis.zadd("z", ABCD);
    assertThat(redis.zmpopMin(1, "none", "z")).isEqualTo(pair("z", List.of(scored("a", 1))));
    assertThat(redis.zmpopMax(1, "z")).isEqualTo(pair("z", List.of(scored("d", 4))));
    assertThat(redis.bzmpopMax(HOUR, 5, "z"))
        .isEqualTo(pair("z", List.of(scored("c", 3), scored("b", 2))));
    assertThat(redis.zmpopMin(1, "z")).isNull();
    assertThat(redis.bzmpopMin(MIN_TIMEOUT, 1, "z")).isNull();
  }

  @Case
  void rangesByPosition() {
    redis.zadd("z", ABCD);
    assertThat(redis.zrange("z", 1, -2)).containsExactly("b", "c");
    assertThat(redis.zrange("z", 0, 1, SortOrder.DESC)).containsExactly("d", "c");
    assertThat(redis.zrangeWithScores("z", 0, 1)).containsExactly(scored("a", 1), scored("b", 2));
    assertThat(redis.zrangeWithScores("z", 0, 0, SortOrder.DESC)).containsExactly(scored("d", 4));
    assertThat(redis.zrangestore("copy", "z", 0, 2)).isEqualTo(3);
    assertThat(redis.zrangestore("top", "copy", 0, 0, SortOrder.DESC)).isEqualTo(1);
    assertThat(redis.zrange("top", 0, -1)).containsExactly("c");
    assertThat(redis.zremrangebyrank("z", 0, 2)).isEqualTo(3);
  }

  @Case
  void rangesByScore() {
    redis.zadd("z", ABCD);
    assertThat(redis.zrange("z", ScoreRange.between(1, 3).excludingMin()))
        .containsExactly("b", "c");
    assertThat(redis.zrange("z", ScoreRange.atLeast(2), SortOrder.DESC, 1, -1))
        .containsExactly("c", "b");
    assertThat(redis.zrangeWithScores("z", ScoreRange.atMost(2).excludingMax()))
        .containsExactly(scored("a", 1));
    assertThat(redis.zrangeWithScores("z", ScoreRange.all(), SortOrder.ASC, 2, 1))
        .containsExactly(scored("c", 3));
    assertThat(redis.zrangestore("copy", "z", ScoreRange.atMost(3))).isEqualTo(3);
    assertThat(redis.zrangestore("top", "copy", ScoreRange.all(), SortOrder.DESC, 0, 1))
        .isEqualTo(1);
    assertThat(redis.zrange("top", 0, -1)).containsExactly("c");
    assertThat(redis.zremrangebyscore("z", ScoreRange.atLeast(3))).isEqualTo(2);
  }

  @Case
  void rangesByMember() {
    redis.zadd("z", Map.of("a", 0.0, "b", 0.0, "c", 0.0, "d", 0.0));
    assertThat(redis.zrange("z", LexRange.between("a", "c").excludingMin()))
        .containsExactly("b", "c");
    assertThat(redis.zrange("z", LexRange.atLeast("b"), SortOrder.DESC, 1, -1))
        .containsExactly("c", "b");
    assertThat(redis.zlexcount("z", LexRange.atMost("c").excludingMax())).isEqualTo(2);
    assertThat(redis.zrangestore("copy", "z", LexRange.atMost("c"))).isEqualTo(3);
    assertThat(redis.zrangestore("top", "copy", LexRange.all(), SortOrder.DESC, 0, 1)).isEqualTo(1);
    assertThat(redis.zrange("top", 0, -1)).containsExactly("c");
    assertThat(redis.zremrangebylex("z", LexRange.atLeast("c"))).isEqualTo(2);
  }

  @Case
  void difference() {
    addOverlappingSets();
    assertThat(redis.zdiff("x", "y")).containsExactly("a");
    assertThat(redis.zdiffWithScores("y", "x")).containsExactly(scored("c", 4));
    assertThat(redis.zdiffstore("out", "x", "none")).isEqualTo(2);
  }

  @Case
  void intersection() {
    addOverlappingSets();
    assertThat(redis.zinter("x", "y")).containsExactly("b");
    assertThat(redis.zinter(WEIGHTS, Aggregate.SUM)).containsExactly("b");
    assertThat(redis.zinterWithScores("x", "y")).containsExactly(scored("b", 5));
    assertThat(redis.zinterstore("out", "x", "y")).isEqualTo(1);
    Map.of(Aggregate.SUM, 23.0, Aggregate.MIN, 3.0, Aggregate.MAX, 20.0)
        .forEach(this::assertAggregate);
  }

  @Case
  void union() {
    addOverlappingSets();
    assertThat(redis.zunion("x", "y")).containsExactly("a", "c", "b");
    assertThat(redis.zunion(WEIGHTS, Aggregate.SUM)).containsExactly("c", "a", "b");
    assertThat(redis.zunionWithScores("x", "y"))
        .containsExactly(scored("a", 1), scored("c", 4), scored("b", 5));
    assertThat(redis.zunionstore("out", "x", "y")).isEqualTo(3);
  }

  @Case(redis = "8.8", valkey = NEVER)
  void aggregatingByCount() {
    addOverlappingSets();
    assertAggregate(Aggregate.COUNT, 11);
  }

  @Case(redis = "7.0")
  void countingAnIntersection() {
    redis.zadd("z", ABCD);
    assertThat(redis.zintercard("z", "z")).isEqualTo(4);
    assertThat(redis.zintercard(List.of("z", "z"), 3)).isEqualTo(3);
  }

  @Case
  void scan() {
    addOverlappingSets();
    assertThat(redis.zscan("x")).containsOnly(scored("a", 1), scored("b", 2));
    assertThat(redis.zscan("x", ScanOptions.matching("a*").count(1))).containsOnly(scored("a", 1));
    assertThat(redis.zscanPage("y", ScanPage.START, ScanOptions.matching("c*")).elements())
        .containsExactly(scored("c", 4));
  }

  @Case(redis = NEVER, valkey = "8.0")
  void scanMembers() {
    addOverlappingSets();
    assertThat(redis.zscanNoScores("x", ScanOptions.ALL)).containsOnly("a", "b");
    assertThat(redis.zscanNoScoresPage("y", ScanPage.START, ScanOptions.ALL).elements())
        .containsExactlyInAnyOrder("b", "c");
  }

  @SuppressWarnings("deprecation")
  @Case
  void deprecatedCommands() {
    redis.zadd("z", ABCD);
    assertThat(redis.zrevrange("z", 0, 1)).containsExactly("d", "c");
    assertThat(redis.zrevrangeWithScores("z", 0, 0)).containsExactly(scored("d", 4));
    assertThat(redis.zrangebyscore("z", 2, 3)).containsExactly("b", "c");
    assertThat(redis.zrangebyscore("z", 2, 4, 1, 1)).containsExactly("c");
    assertThat(redis.zrangebyscoreWithScores("z", 2, 2)).containsExactly(scored("b", 2));
  }

  private void addOverlappingSets() {
    redis.zadd("x", Map.of("a", 1.0, "b", 2.0));
    redis.zadd("y", Map.of("b", 3.0, "c", 4.0));
  }

  /** Checks the score of the one member that both sets have. */
  private void assertAggregate(Aggregate aggregate, double score) {
    assertThat(redis.zinterWithScores(WEIGHTS, aggregate)).containsExactly(scored("b", score));
    assertThat(redis.zunionWithScores(WEIGHTS, aggregate)).hasSize(3).contains(scored("b", score));
    assertThat(redis.zinterstore("inter", WEIGHTS, aggregate)).isEqualTo(1);
    assertThat(redis.zunionstore("union", WEIGHTS, aggregate)).isEqualTo(3);
    assertThat(redis.zscore("inter", "b")).isEqualTo(redis.zscore("union", "b")).isEqualTo(score);
  }
}
