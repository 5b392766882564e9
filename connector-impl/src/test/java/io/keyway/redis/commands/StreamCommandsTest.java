package io.keyway.redis.commands;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.keyway.redis.RedisException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

class StreamCommandsTest extends CommandCases {
  private static final Map<String, String> FIELDS = Map.of("f", "v", "g", "w");
  private static final Map<String, String> UNSEEN = Map.of("s", ">");
  private static final XAddOptions ADD = XAddOptions.DEFAULT;
  private static final XReadGroupOptions READ = XReadGroupOptions.DEFAULT;
  private static final XClaimOptions CLAIM = XClaimOptions.DEFAULT;

  StreamCommandsTest() {
    super("stream");
  }

  @Case
  void addingAndRanges() {
    assertThat(redis.xadd("s", FIELDS, ADD.noMkStream())).isNull();
    addEntries(3);
    assertThat(redis.xrange("s", "(1-0", "+")).containsExactly(createEntry(2), createEntry(3));
    assertThat(redis.xrange("s", "-", "+", 1)).containsExactly(createEntry(1));
    assertThat(redis.xrange("s", "-", "+", 0)).isEmpty();
    assertThat(redis.xrevrange("s", "2", "-")).containsExactly(createEntry(2), createEntry(1));
    String id = redis.xadd("s", FIELDS);
    assertThat(redis.xrevrange("s", "+", "-", 1)).containsExactly(new StreamEntry<>(id, FIELDS));
    assertThat(redis.xdel("s", "1-0", "9-0")).isEqualTo(1);
    assertThat(redis.xlen("s")).isEqualTo(3);
  }

  @Case
  void trimming() {
    addEntries(5);
    assertThat(redis.xtrim("s", Trim.maxlen(4))).isEqualTo(1);
    assertThat(redis.xtrim("s", Trim.minid("3"))).isEqualTo(1);
    assertThat(redis.xtrim("s", Trim.maxlen(1).approximately())).isEqualTo(0);
    assertThat(redis.xtrim("s", Trim.minid("9").approximately(100))).isEqualTo(3);
    assertThat(redis.xadd("s", FIELDS, ADD.id("6").trim(Trim.minid("1").approximately(100))))
        .isEqualTo("6-0");
    assertThat(redis.xadd("s", FIELDS, ADD.id("7").trim(Trim.maxlen(1)))).isEqualTo("7-0");
    assertThat(redis.xrange("s", "-", "+")).containsExactly(createEntry(7));
  }

  @Case
  void reading() {
    addEntries(2);
    assertThat(redis.xread(Map.of("s", "1", "none", "0")))
        .isEqualTo(Map.of("s", List.of(createEntry(2))));
    assertThat(redis.xread(Map.of("s", "0"), 1)).isEqualTo(Map.of("s", List.of(createEntry(1))));
    assertThat(redis.xread(Map.of("s", "0"), 1, HOUR))
        .isEqualTo(Map.of("s", List.of(createEntry(1))));
    assertThat(redis.xread(Map.of("s", "$"), 1, MIN_TIMEOUT)).isEmpty();
  }

  @Case
  void managingGroups() {
    assertThatThrownBy(() -> redis.xgroupCreate("s", "g", "$"))
        .isInstanceOf(RedisException.class)
        .hasMessageContaining("MKSTREAM");
    redis.xgroupCreate("s", "g", "$", true);
    assertThat(redis.xgroupCreateConsumer("s", "g", "c")).isTrue();
    assertThat(redis.xinfoConsumers("s", "g"))
        .extracting("name", "pending", "inactive")
        .containsExactly(tuple("c", 0L, null));
    addEntries(2);
    redis.xgroupSetId("s", "g", "$");
    assertThat(redis.xreadgroup("g", "c", UNSEEN)).isEmpty();
    redis.xgroupSetId("s", "g", "1");
    assertThat(redis.xreadgroup("g", "c", UNSEEN)).isEqualTo(Map.of("s", List.of(createEntry(2))));
    assertThat(redis.xinfoGroups("s"))
        .extracting("name", "consumers", "pending", "lastDeliveredId")
        .containsExactly(tuple("g", 1L, 1L, "2-0"));
    assertThat(redis.xgroupDelConsumer("s", "g", "c")).isEqualTo(1);
    assertThat(redis.xgroupDestroy("s", "g")).isTrue();
  }

  @Case(redis = "7.0")
  void positionsAndLag() {
    addEntries(3);
    redis.xgroupCreate("s", "g", "1", false, 1);
    assertThat(redis.xinfoGroups("s"))
        .containsExactly(new StreamInfo.Group("g", 0, 0, "1-0", 1L, 2L));
    redis.xgroupSetId("s", "g", "2", 2);
    assertThat(redis.xinfoGroups("s"))
        .containsExactly(new StreamInfo.Group("g", 0, 0, "2-0", 2L, 1L));
    redis.xsetid("s", "9-0", 7, "8-0");
    assertThat(redis.xinfoStream("s").maxDeletedId()).isEqualTo("8-0");
    assertThat(redis.xinfoStream("s").counters()).containsEntry("entries-added", 7L);
  }

  @Case
  void consuming() {
    addEntries(3);
    redis.xgroupCreate("s", "g", "0");
    assertThat(redis.xpending("s", "g")).isEqualTo(new PendingSummary(0, null, null, Map.of()));
    assertThat(redis.xreadgroup("g", "c", UNSEEN, READ.count(2).block(HOUR)))
        .isEqualTo(Map.of("s", List.of(createEntry(1), createEntry(2))));
    assertThat(redis.xreadgroup("g", "c", UNSEEN, READ.noAck()))
        .isEqualTo(Map.of("s", List.of(createEntry(3))));
    assertThat(redis.xreadgroup("g", "c", UNSEEN, READ.block(MIN_TIMEOUT))).isEmpty();
    assertThat(redis.xpending("s", "g"))
        .isEqualTo(new PendingSummary(2, "1-0", "2-0", Map.of("c", 2L)));
    assertThat(redis.xack("s", "g", "1-0", "3-0")).isEqualTo(1);
    assertThat(redis.xpending("s", "g", "-", "+", 10))
        .extracting("id", "consumer", "deliveries")
        .containsExactly(tuple("2-0", "c", 1L));
  }

  @Case
  void claiming() {
    deliver(3);
    assertThat(redis.xclaim("s", "g", "d", HOUR, "1-0")).isEmpty();
    assertThat(redis.xclaim("s", "g", "d", Duration.ZERO, CLAIM.idle(HOUR).retryCount(7), "1-0"))
        .containsExactly(createEntry(1));
    assertThat(redis.xpending("s", "g", HOUR, "-", "+", 10))
        .extracting("id", "consumer", "deliveries")
        .containsExactly(tuple("1-0", "d", 7L));
    assertThat(redis.xpending("s", "g", Duration.ZERO, "-", "+", 1, "d").get(0).idle())
        .isBetween(HOUR, ofMinutes(65));
    redis.xack("s", "g", "2-0");
    XClaimOptions forced = CLAIM.force().time(Instant.ofEpochSecond(1)).lastId("8-0");
    assertThat(redis.xclaimJustId("s", "g", "d", Duration.ZERO, forced, "2-0"))
        .containsExactly("2-0");
    assertThat(redis.xinfoGroups("s").get(0).lastDeliveredId()).isEqualTo("8-0");
    assertThat(redis.xautoclaim("s", "g", "e", HOUR, "0", 1))
        .isEqualTo(new AutoClaim<>("2-0", List.of(createEntry(1)), List.of()));
    assertThat(redis.xautoclaimJustId("s", "g", "e", HOUR, "2-0", 5))
        .isEqualTo(new AutoClaim<>("0-0", List.of("2-0"), List.of()));
  }

  @Case
  void aPendingEntryMayBeDeleted() {
    deliver(3);
    redis.xtrim("s", Trim.maxlen(1));
    assertThat(redis.xreadgroup("g", "c", Map.of("s", "0"), READ.count(1)))
        .isEqualTo(Map.of("s", List.of(new StreamEntry<>("1-0", Map.of()))));
    assertThat(redis.xclaim("s", "g", "d", Duration.ZERO, "1-0", "3-0"))
        .containsExactly(createEntry(3));
    assertThat(redis.xautoclaim("s", "g", "d", Duration.ZERO, "0", 10).claimed())
        .containsExactly(createEntry(3));
  }

  @Case(redis = "7.0")
  void autoClaimReportsDeletedIds() {
    deliver(1);
    redis.xdel("s", "1-0");
    assertThat(redis.xautoclaim("s", "g", "d", Duration.ZERO, "0", 10).deletedIds())
        .containsExactly("1-0");
  }

  @Case
  void describing() {
    redis.xgroupCreate("empty", "g", "$", true);
    assertThat(redis.xinfoStream("empty").firstEntry()).isNull();
    deliver(2);
    redis.xsetid("s", "5-0");
    assertThat(redis.xinfoStream("s"))
        .extracting("length", "groups", "lastGeneratedId", "firstEntry", "lastEntry")
        .containsExactly(2L, 1L, "5-0", createEntry(1), createEntry(2));
    StreamDetails<String, String> details = redis.xinfoStreamFull("s", 1);
    assertThat(details)
        .isEqualTo(new StreamDetails<>(2, "5-0", List.of(createEntry(1)), details.groups()));
    StreamDetails.Group group = details.groups().get(0);
    assertThat(group.summary()).isEqualTo(redis.xinfoGroups("s").get(0));
    assertThat(group.pending())
        .extracting("id", "consumer", "deliveries")
        .containsExactly(tuple("1-0", "c", 1L));
    assertThat(group.pending().get(0).time())
        .isCloseTo(redis.time(), within(5, ChronoUnit.MINUTES));
    assertThat(group.consumers())
        .extracting("name", "pending", "pendingIds")
        .containsExactly(tuple("c", 2L, List.of("1-0")));
  }

  @Case(redis = "8.2", valkey = NEVER)
  void deletingReferencedEntries() {
    deliver(6);
    assertThat(redis.xdelex("s", ReferencePolicy.ACKED, "1-0"))
        .containsExactly(EntryStatus.UNCHANGED);
    assertThat(redis.xdelex("s", ReferencePolicy.DELREF, "1-0", "9-0"))
        .containsExactly(EntryStatus.DELETED, EntryStatus.MISSING);
    assertThat(redis.xdelex("s", ReferencePolicy.KEEPREF, "2-0"))
        .containsExactly(EntryStatus.DELETED);
    assertThat(redis.xpending("s", "g").lowestId()).isEqualTo("2-0");
    redis.xgroupCreate("s", "slow", "0");
    assertThat(redis.xackdel("s", "g", ReferencePolicy.ACKED, "3-0", "9-0"))
        .containsExactly(EntryStatus.CHANGED, EntryStatus.MISSING);
    assertThat(redis.xackdel("s", "g", ReferencePolicy.DELREF, "4-0"))
        .containsExactly(EntryStatus.DELETED);
    assertThat(redis.xackdel("s", "g", ReferencePolicy.KEEPREF, "5-0"))
        .containsExactly(EntryStatus.DELETED);
  }

  @Case(redis = "8.2", valkey = NEVER)
  void trimmingReferencedEntries() {
    for (ReferencePolicy references : ReferencePolicy.values()) {
      redis.del("s");
      deliver(2);
      boolean kept = references.equals(ReferencePolicy.ACKED);
      assertThat(redis.xtrim("s", Trim.maxlen(1).references(references))).isEqualTo(kept ? 0 : 1);
      redis.xadd("s", FIELDS, ADD.trim(Trim.maxlen(1).references(references)));
      assertThat(redis.xlen("s")).isEqualTo(kept ? 3 : 1);
      assertThat(redis.xpending("s", "g").count())
          .isEqualTo(references.equals(ReferencePolicy.DELREF) ? 0 : 2);
    }
  }

  @Case(redis = "8.4", valkey = NEVER)
  void readingAndClaimingAtOnce() {
    deliver(1);
    redis.xclaimJustId("s", "g", "c", Duration.ZERO, CLAIM.idle(HOUR), "1-0");
    redis.xadd("s", FIELDS, ADD.id("2"));
    var entries = redis.xreadgroupClaim("g", "d", HOUR, READ, "s").get("s");
    assertThat(entries)
        .extracting("entry", "earlierDeliveries")
        .containsExactly(tuple(createEntry(1), 1L), tuple(createEntry(2), 0L));
    assertThat(entries.get(0).idle()).isGreaterThanOrEqualTo(HOUR);
  }

  @Case(redis = "8.6", valkey = NEVER)
  void idempotentAdding() {
    addEntries(1);
    redis.xcfgsetIdmpDuration("s", ofMillis(599_001));
    redis.xcfgsetIdmpMaxSize("s", 5);
    assertThat(redis.xinfoStream("s").counters())
        .contains(entry("idmp-duration", 600L), entry("idmp-maxsize", 5L));
    for (XAddOptions once : List.of(ADD.idempotent("p"), ADD.id("7").idempotent("p", "m1"))) {
      String id = redis.xadd("s", FIELDS, once);
      assertThat(redis.xadd("s", FIELDS, once)).isEqualTo(id);
    }
    assertThat(redis.xlen("s")).isEqualTo(3);
  }

  @Case(redis = "8.8", valkey = NEVER)
  void releasing() {
    deliver(3);
    redis.xack("s", "g", "3-0");
    assertThat(redis.xnack("s", "g", NackMode.SILENT, "1-0", "3-0")).isEqualTo(1);
    assertThat(redis.xnack("s", "g", NackMode.FATAL, List.of("2-0"), null, false)).isEqualTo(1);
    assertThat(redis.xnack("s", "g", NackMode.FAIL, List.of("3-0"), 4L, true)).isEqualTo(1);
    assertThat(redis.xpending("s", "g", "-", "+", 10))
        .containsExactly(
            new PendingEntry("1-0", "", null, 0),
            new PendingEntry("2-0", "", null, Long.MAX_VALUE),
            new PendingEntry("3-0", "", null, 4));
  }

  private static StreamEntry<String, String> createEntry(int number) {
    return new StreamEntry<>(number + "-0", FIELDS);
  }

  private void addEntries(int entries) {
    for (int i = 1; i <= entries; i++) {
      redis.xadd("s", FIELDS, ADD.id(i + "-0"));
    }
  }

  /** Leaves the entries pending with consumer c of group g. */
  private void deliver(int entries) {
    addEntries(entries);
    redis.xgroupCreate("s", "g", "0");
    redis.xreadgroup("g", "c", UNSEEN);
  }
}
