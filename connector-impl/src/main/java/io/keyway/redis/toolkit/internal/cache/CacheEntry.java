package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.spi.CacheEngine;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.internal.stats.CacheStats;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Builds the commands for one cache entry. The entry is a single hash that also holds the fill
 * token, so whatever removes the value also invalidates the running loads. This is a stored format.
 */
record CacheEntry(String key, CacheDefinition cache) {
  private static final Script FIND = Script.fromResource(CacheEntry.class, "cache-find.lua");
  private static final Script RELEASE = Script.fromResource(CacheEntry.class, "cache-release.lua");
  private static final Script AGE_FUNCTION = Script.fromResource(CacheEntry.class, "cache-age.lua");
  private static final Script AGE =
      Script.of("return getEvictionAgeMicros(KEYS[1])").withPrelude(AGE_FUNCTION);
  private static final Script CLEAR =
      Script.fromResource(CacheEntry.class, "cache-clear.lua").withPrelude(AGE_FUNCTION);
  private static final Script BEGIN_PUT =
      Script.fromResource(CacheEntry.class, "cache-begin-put.lua")
          .withPrelude(AGE_FUNCTION)
          .withPrelude(CacheEngine.PRELUDE);
  private static final Script END_LOAD =
      Script.fromResource(CacheEntry.class, "cache-end-load.lua");

  private static final Script VERIFY =
      Script.fromResource(CacheEntry.class, "cache-verify.lua").withPrelude(CacheEngine.PRELUDE);

  /** For how long an entry records its last eviction: WildFly's default transaction timeout. */
  private static final Duration EVICTION_RETENTION = Duration.ofMinutes(5);

  /** Passes encoded values on without a copy. */
  static final Codecs<String, byte[]> BINARY =
      new Codecs<>(Codec.STRING, Codec.of(bytes -> bytes, bytes -> bytes));

  private static final byte[] VALUE_FIELD = Codec.STRING.encode("value");
  private static final byte[] ABSENT_FIELD = Codec.STRING.encode("absent");

  CacheOptions options() {
    return cache.options();
  }

  CacheStats stats() {
    return cache.stats();
  }

  Command<byte @Nullable []> buildReadValue() {
    return BINARY.command("HGET").key(key).value(VALUE_FIELD).returning(Reply::asBytes);
  }

  Command<LookupResult> buildFind(String newToken, String ownToken, boolean deleteValue) {
    return beginEval(FIND)
        .arg(newToken)
        .arg(options().loadTimeout().toMillis())
        .arg(options().staleFor().toMillis())
        .arg(options().loadTimeout().plus(options().ttl()).toMillis())
        .arg(deleteValue ? "1" : "0")
        .arg(ownToken)
        .returning(LookupResult::parse);
  }

  /**
   * The command returns a {@link LookupResult.Hit}, fresh or not, or a {@link LookupResult.Miss}.
   */
  Command<LookupResult> buildRead() {
    return BINARY
        .command("HMGET")
        .key(key)
        .value(VALUE_FIELD)
        .value(ABSENT_FIELD)
        .returning(LookupResult::parseFields);
  }

  /** The command returns whether the key's TTL is above {@code staleFor}. */
  Command<Boolean> buildIsFresh() {
    long staleForMillis = options().staleFor().toMillis();
    return Command.named("PTTL").key(key).returning(ttl -> ttl.asLong() > staleForMillis);
  }

  /** The command returns the microseconds since the last recorded eviction, or -1. */
  Command<Long> buildBeginPut(String token) {
    return beginEval(BEGIN_PUT).arg(token).returning(Reply::asLong);
  }

  /** {@code token} is that of {@link #buildBeginPut}, or empty for an unconditional put. */
  Command<Long> buildPut(String token, Reply value) {
    return appendValue(
        beginEval(cache.scripts().put()).arg(token).arg(options().holdOff().toMillis()), value);
  }

  /** The command returns 1 if it stored {@code value}. A null reply stores a loader's null. */
  Command<Long> buildFill(String token, Reply value) {
    return appendValue(beginEval(cache.scripts().fill()).arg(token), value);
  }

  private Command<Long> appendValue(Command.Builder<String, byte[]> command, Reply value) {
    byte[] bytes = value.asBytes();
    command.arg(computeKeyTtlMillis(bytes == null ? options().absentTtl() : options().ttl()));
    return (bytes == null ? command : command.value(bytes)).returning(Reply::asLong);
  }

  private long computeKeyTtlMillis(Duration ttl) {
    long jitterMillis =
        (long) (ttl.toMillis() * options().jitter() * ThreadLocalRandom.current().nextDouble());
    return ttl.isZero() ? 0 : ttl.plus(options().staleFor()).toMillis() - jitterMillis;
  }

  Command<Long> buildRelease(LookupResult.Claimed claim) {
    return beginEval(RELEASE).arg(claim.token()).arg(claim.expiryMillis()).returning(Reply::asLong);
  }

  Command<Long> buildEndLoad(LookupResult.Claimed claim) {
    return beginEval(END_LOAD)
        .arg(claim.token())
        .arg(claim.expiryMillis())
        .returning(Reply::asLong);
  }

  Command<Long> buildEvict() {
    return beginEval(cache.scripts().evict())
        .arg(options().holdOff().toMillis())
        .returning(Reply::asLong);
  }

  /** The command evicts the entry unless it has {@code value}. */
  Command<Long> buildVerify(byte[] value) {
    try {
      String digest = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(value));
      return beginEval(VERIFY)
          .arg(digest)
          .arg(options().holdOff().toMillis())
          .returning(Reply::asLong);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-1", e);
    }
  }

  Command<Long> buildClear() {
    return beginEval(CLEAR)
        .arg(Math.max(EVICTION_RETENTION.toMillis(), options().holdOff().toMillis()))
        .returning(Reply::asLong);
  }

  Command<Long> buildReadEvictionAge() {
    return beginEval(AGE).returning(Reply::asLong);
  }

  /** Returns the minimum time for which an eviction stays recorded: a fill resets the key's TTL. */
  Duration computeMinEvictionRetention() {
    long ttlMillis = options().ttl().toMillis();
    if (!options().absentTtl().isZero()) {
      ttlMillis = Math.min(ttlMillis, options().absentTtl().toMillis());
    }
    long keyTtlMillis =
        (long) (ttlMillis * (1 - options().jitter())) + options().staleFor().toMillis();
    return Duration.ofMillis(Math.min(keyTtlMillis, EVICTION_RETENTION.toMillis()));
  }

  /** Returns the maximum lifetime of a value that is stored now, or by a running load. */
  Duration computeMaxLifetime() {
    return options()
        .loadTimeout()
        .plus(options().ttl().multipliedBy(2))
        .plus(options().absentTtl())
        .plus(options().staleFor());
  }

  private Command.Builder<String, byte[]> beginEval(Script script) {
    return BINARY.command("EVAL").script(script).arg(1).key(key);
  }
}
