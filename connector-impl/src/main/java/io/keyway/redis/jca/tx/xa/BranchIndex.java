package io.keyway.redis.jca.tx.xa;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.jca.tx.write.SlotTags;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/**
 * The set of unfinished branches in one slot, and the names of their records.
 *
 * <p>A record changes in the same block as the branch's keys, so in a cluster it lives in their
 * slot, which cannot be derived from an Xid. Recovery therefore queries every slot, in pipelines.
 * That reaches every primary, follows slots that move, and costs the same however many keys there
 * are.
 *
 * @param tag the hash tag of the keys: in a cluster the smallest number that hashes to their slot
 */
public record BranchIndex(int tag) {
  private static final System.Logger LOG = SafeLogger.getLogger(BranchIndex.class.getName());
  private static final BranchIndex WITHOUT_SLOT = new BranchIndex(0);
  private static final int SLOTS_PER_PIPELINE = 1024;
  private static final List<BranchIndex> BY_SLOT =
      IntStream.range(0, HashSlots.COUNT).mapToObj(BranchIndex::ofSlot).toList();

  public static BranchIndex ofSlot(int slot) {
    return new BranchIndex(SlotTags.getTag(slot));
  }

  String key() {
    return keyOf("index");
  }

  String recordKey(BranchId id) {
    return keyOf(id.toString());
  }

  /** Returns the key that names the branch's node until the branch is applied or rolled back. */
  String ownerKey(BranchId id) {
    return recordKey(id) + ":owner";
  }

  String keyOf(String name) {
    return "keyway:xa:{" + tag + "}:" + name;
  }

  /** Returns the index in the slot of the branch's record, if the record exists. */
  public static Optional<BranchIndex> locate(
      RedisConnection connection, boolean cluster, BranchId id) {
    List<BranchIndex> indexes = listIndexes(cluster);
    int position =
        queryEach(connection, indexes, (pipeline, index) -> pipeline.exists(index.recordKey(id)))
            .indexOf(true);
    return position < 0 ? Optional.empty() : Optional.of(indexes.get(position));
  }

  /** Returns the index of each branch whose completion the manager has not confirmed. */
  public static Map<BranchId, BranchIndex> listUnfinished(
      RedisConnection connection, boolean cluster) {
    List<BranchIndex> indexes = listIndexes(cluster);
    List<Set<String>> entries =
        queryEach(connection, indexes, (pipeline, index) -> pipeline.smembers(index.key()));
    Map<BranchId, BranchIndex> branches = new LinkedHashMap<>();
    for (int i = 0; i < indexes.size(); i++) {
      BranchIndex index = indexes.get(i);
      for (String entry : entries.get(i)) {
        index.validateEntry(connection, entry).ifPresent(id -> branches.put(id, index));
      }
    }
    return branches;
  }

  private Optional<BranchId> validateEntry(RedisConnection connection, String entry) {
    Optional<BranchId> id = BranchId.parse(entry);
    if (id.isEmpty()) {
      LOG.log(Level.WARNING, key() + " has an entry that is not an Xid. It was left as it is.");
    } else if (!connection.exists(recordKey(id.get()))) {
      connection.del(ownerKey(id.get()));
      if (connection.srem(key(), entry) > 0) {
        LOG.log(Level.WARNING, "XA branch " + entry + " has no record: it expired or was deleted");
      }
      return Optional.empty();
    }
    return id;
  }

  private static List<BranchIndex> listIndexes(boolean cluster) {
    return cluster ? BY_SLOT : List.of(WITHOUT_SLOT);
  }

  private static <T> List<T> queryEach(
      RedisConnection connection,
      List<BranchIndex> indexes,
      BiFunction<Pipeline, BranchIndex, Pending<T>> query) {
    List<Pending<T>> results = new ArrayList<>(indexes.size());
    try (Pipeline pipeline = connection.pipeline()) {
      for (BranchIndex index : indexes) {
        results.add(query.apply(pipeline, index));
        if (results.size() % SLOTS_PER_PIPELINE == 0) {
          pipeline.sync();
        }
      }
    }
    return results.stream().map(Pending::get).toList();
  }
}
