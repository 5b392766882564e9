package io.keyway.redis.benchmarks;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Base64;

/** Trials and outcomes as marked lines, which stand out from what a JVM or a profiler prints. */
final class MessageCodec {
  private static final String PREFIX = "message:";

  /** In WildFly, messages arrive on a port that any local program can reach. */
  private static final ObjectInputFilter ONLY_MESSAGES =
      ObjectInputFilter.Config.createFilter(
          "io.keyway.redis.benchmarks.**;java.lang.*;java.time.*;java.net.URI;java.util.EnumMap;!*");

  private MessageCodec() {}

  static boolean isMessage(String line) {
    return line.startsWith(PREFIX);
  }

  static String encode(Serializable message) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(message);
    }
    return PREFIX + Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  static <T> T decode(String line, Class<T> type) throws IOException {
    byte[] bytes = Base64.getDecoder().decode(line.substring(PREFIX.length()));
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      in.setObjectInputFilter(ONLY_MESSAGES);
      return type.cast(in.readObject());
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }
}
