package io.keyway.redis.sample.recipes;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Redis;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Counts in Redis, and moves the counts to the database in batches, each exactly once.
 *
 * <p>A flush seals the counts so far as a batch with an id. The batch stays in Redis until the
 * database has committed it, so a crash loses nothing. Until then every flush, on any server, gets
 * that same batch, and the database knows a repeat by its id, so nothing is added twice.
 */
@Dependent
public class BatchedCounters {
  /** Amounts to add, by counter. */
  public record Batch(String id, Map<String, Long> counts) {}

  /** Where the counts end up. */
  @FunctionalInterface
  public interface Database {
    /**
     * Adds the counts and stores the batch's id in one transaction, unless that id is stored
     * already. It must have committed when this returns.
     */
    void addOnce(Batch batch);
  }

  private static final Script SEAL =
      Script.fromResource(BatchedCounters.class, "counters-seal.lua");
  private static final Script DROP =
      Script.fromResource(BatchedCounters.class, "counters-drop.lua");

  private final Redis redis;

  @Inject
  public BatchedCounters(Redis redis) {
    this.redis = redis;
  }

  /** Adds to one of a group's counters. */
  public void add(String group, String counter, long amount) {
    redis.hincrby(key(group, "open"), counter, amount);
  }

  /**
   * Moves one batch, or returns false if there is nothing to move. Call it outside a transaction,
   * or the batch would be dropped before the database's commit.
   */
  public boolean flush(String group, Database database) {
    List<String> keys = List.of(key(group, "open"), key(group, "batch"), key(group, "batch-id"));
    Reply sealed = redis.eval(SEAL, keys, List.of(UUID.randomUUID().toString()));
    if (sealed.isNull()) {
      return false;
    }
    Batch batch = parseBatch(sealed.asList());
    database.addOnce(batch);
    redis.eval(DROP, keys.subList(1, 3), List.of(batch.id()));
    return true;
  }

  private static Batch parseBatch(List<Reply> idAndCounts) {
    List<Reply> fields = idAndCounts.get(1).asList();
    Map<String, Long> counts = new HashMap<>();
    for (int i = 0; i < fields.size(); i += 2) {
      counts.put(requireNonNull(fields.get(i).asString()), fields.get(i + 1).asLong());
    }
    return new Batch(requireNonNull(idAndCounts.get(0).asString()), counts);
  }

  private static String key(String group, String part) {
    return "shop:{counters:" + group + "}:" + part;
  }
}
