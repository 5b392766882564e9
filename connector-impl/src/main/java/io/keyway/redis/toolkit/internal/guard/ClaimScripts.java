package io.keyway.redis.toolkit.internal.guard;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.Script;
import io.keyway.redis.toolkit.internal.expiry.ExpiryFormat;
import io.keyway.redis.toolkit.internal.keys.OwnerTokens;
import io.keyway.redis.util.Interrupts;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a guard's scripts with the owner token of one submission. */
final class ClaimScripts {
  private static final Script CLAIM = ExpiryFormat.loadScript(ClaimScripts.class, "once-claim.lua");
  private static final Script FINISH =
      ExpiryFormat.loadScript(ClaimScripts.class, "once-finish.lua");
  private static final String DONE_PREFIX = "done ";

  private final List<String> keys;
  private final String pendingValue = "pending " + OwnerTokens.generateToken();

  ClaimScripts(String key) {
    this.keys = List.of(key);
  }

  static Optional<String> parseResult(String storedValue) {
    return storedValue.startsWith(DONE_PREFIX)
        ? Optional.of(storedValue.substring(DONE_PREFIX.length()))
        : Optional.empty();
  }

  /** Returns null if this submission is the first, or else the stored value. */
  @Nullable String claim(RedisConnection connection, long retentionMillis) {
    return connection
        .eval(CLAIM, keys, List.of(pendingValue, Long.toString(retentionMillis)))
        .asString();
  }

  /** Stores {@code result}, or releases the claim if it is null. Returns whether it was pending. */
  boolean finish(RedisConnection connection, @Nullable String result) {
    return Interrupts.callWithInterruptCleared(
            () -> connection.eval(FINISH, keys, buildFinishArguments(result)))
        .asBoolean();
  }

  /** As {@link #finish}, without waiting. If it fails, the claim stays pending. */
  void finishAsync(RedisConnection connection, @Nullable String result) {
    var _ = connection.async().eval(FINISH, keys, buildFinishArguments(result));
  }

  private List<String> buildFinishArguments(@Nullable String result) {
    return result == null ? List.of(pendingValue) : List.of(pendingValue, DONE_PREFIX + result);
  }
}
