package io.keyway.redis.sample.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.Redis;
import io.keyway.redis.commands.BitField;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Detects ids that are definitely not in the database, so that unknown ids reach neither it nor the
 * cache. It is a bitmap of 12 kB, which lets 1% of them through when it holds 10,000 ids.
 *
 * <p>An empty bitmap would deny every id. So one more bit says that the filter was filled, and a
 * filter that Redis has lost lets everything through until it is filled again.
 */
@Dependent
public class BloomFilter {
  /** For n ids and a share p of false positives: -n ln p / (ln 2)^2. */
  private static final int BITS = 96_000;

  /** BITS / n * ln 2. */
  private static final int BITS_PER_ID = 7;

  private static final int FILLED_BIT = BITS;

  private final Redis redis;

  @Inject
  public BloomFilter(Redis redis) {
    // Inside a transaction too: an extra bit is harmless, but a bit set late hides a row.
    this.redis = redis.immediately();
  }

  /** Adds every id that exists, and with the same command activates the filter. */
  public void fill(String filter, Collection<String> allIds) {
    setBits(
        filter,
        Stream.concat(allIds.stream().flatMap(BloomFilter::hashToBits), Stream.of(filledBit())));
  }

  /** Returns whether the filter is active. */
  public boolean isFilled(String filter) {
    return redis.getbit(key(filter), FILLED_BIT);
  }

  /** Adds a new id. Call it before the row is committed. */
  public void add(String filter, String id) {
    setBits(filter, hashToBits(id));
  }

  /** Returns false only if the id was never added. */
  public boolean mightContain(String filter, String id) {
    List<Long> found =
        redis.bitfieldRo(
            key(filter), Stream.concat(Stream.of(filledBit()), hashToBits(id)).toList());
    return found.get(0) == 0 || !found.contains(0L);
  }

  private void setBits(String filter, Stream<BitField> bits) {
    redis.bitfield(key(filter), bits.map(bit -> bit.set(1)).toList());
  }

  private static BitField filledBit() {
    return BitField.unsigned(1, FILLED_BIT);
  }

  /** The hash is stored data, and must be the same on every server and in every release. */
  private static Stream<BitField> hashToBits(String id) {
    ByteBuffer hash = ByteBuffer.wrap(sha256(id));
    return IntStream.range(0, BITS_PER_ID)
        .map(i -> Integer.remainderUnsigned(hash.getInt(i * Integer.BYTES), BITS))
        .mapToObj(offset -> BitField.unsigned(1, offset));
  }

  private static byte[] sha256(String id) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(id.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }

  private static String key(String filter) {
    return "shop:bloom:" + filter;
  }
}
