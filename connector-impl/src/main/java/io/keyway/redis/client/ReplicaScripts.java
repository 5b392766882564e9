package io.keyway.redis.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyway.redis.Command;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets EVALSHA_RO find a script that EVAL_RO sent. EVALSHA_RO runs on the primary, where SCRIPT
 * LOAD runs, but EVAL_RO loads its script on one replica. So the bodies are remembered, and such an
 * EVALSHA_RO is sent as EVAL_RO. It is thread-safe.
 */
final class ReplicaScripts {
  private static final int MAX_SCRIPT_COUNT = 1000;
  private static final int MAX_TOTAL_BYTES = 4 << 20;

  private final boolean readsFromReplicas;

  // Guarded by this. The least recently used comes first.
  private final SequencedMap<String, byte[]> bodiesBySha1 = new LinkedHashMap<>(16, 0.75f, true);
  private long totalBytes;

  ReplicaScripts(boolean readsFromReplicas) {
    this.readsFromReplicas = readsFromReplicas;
  }

  /** Returns the command to send in place of {@code command}, which is usually the same. */
  <T extends @Nullable Object> Command<T> prepare(Command<T> command) {
    if (!readsFromReplicas || command.size() < 2) {
      return command;
    }
    if (command.name().equals("EVAL_RO")) {
      Command<T> byHash = command.byScriptHash();
      byte[] body = command.argument(1);
      storeBody(byHash != null ? readSha1(byHash) : computeSha1(body), body);
    } else if (command.name().equals("EVALSHA_RO")) {
      byte[] body = findBody(readSha1(command));
      return body == null ? command : convertToEvalRo(command, body);
    }
    return command;
  }

  private synchronized void storeBody(String sha1, byte[] body) {
    if (bodiesBySha1.putIfAbsent(sha1, body) == null) {
      totalBytes += body.length;
    }
    while (bodiesBySha1.size() > MAX_SCRIPT_COUNT
        || (totalBytes > MAX_TOTAL_BYTES && bodiesBySha1.size() > 1)) {
      totalBytes -= bodiesBySha1.pollFirstEntry().getValue().length;
    }
  }

  private synchronized byte @Nullable [] findBody(String sha1) {
    return bodiesBySha1.get(sha1);
  }

  @SuppressWarnings("unchecked") // The result of a raw command is a Reply.
  private static <T extends @Nullable Object> Command<T> convertToEvalRo(
      Command<T> command, byte[] body) {
    var builder = Command.named("EVAL_RO").arg(body);
    for (int i = 2; i < command.size(); i++) {
      builder.arg(command.argument(i));
    }
    return command.isRaw() ? (Command<T>) builder.raw() : builder.returning(command::read);
  }

  private static String readSha1(Command<?> evalsha) {
    return new String(evalsha.argument(1), ISO_8859_1).toLowerCase(Locale.ROOT);
  }

  private static String computeSha1(byte[] body) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(body));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-1", e);
    }
  }
}
