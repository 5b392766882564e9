package io.keyway.redis.sessions.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Creates session ids. An id has 48 URL-safe characters: a prefix of 16 that selects the Redis key
 * and survives a change of id, 31 more random ones, and a flag. The flag tells, without a round
 * trip, that the session holds no login.
 */
public final class SessionIds {
  private static final int LENGTH = 48;
  private static final int PREFIX_LENGTH = 16;
  private static final char ANONYMOUS = '0';
  private static final char AUTHENTICATED = '1';

  /** Also matches the ids of other applications that share the session cookie. */
  private static final Pattern WELL_FORMED = Pattern.compile("[A-Za-z0-9_-]{32,128}");

  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

  private SessionIds() {}

  /** Returns the id of a new session. */
  public static String createId() {
    return createRandomText().substring(1) + ANONYMOUS;
  }

  /** Returns another id for the session that has {@code id}. */
  static String createReplacement(String id, boolean forLogin) {
    return id.substring(0, PREFIX_LENGTH)
        + createRandomText().substring(PREFIX_LENGTH + 1)
        + (forLogin || mayHoldLogin(id) ? AUTHENTICATED : ANONYMOUS);
  }

  /** Returns whether {@code id}, which a client sent, can be that of a session. */
  public static boolean isWellFormed(@Nullable String id) {
    return id != null && WELL_FORMED.matcher(id).matches();
  }

  /** Returns false if no login was stored while the session had {@code id}. */
  public static boolean mayHoldLogin(String id) {
    return id.charAt(id.length() - 1) != ANONYMOUS;
  }

  static String hashPrefix(String id) {
    return hashText(id.substring(0, PREFIX_LENGTH));
  }

  /** Returns the first 128 bits of the SHA-256 hash, in hexadecimal. */
  static String hashText(String text) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return HexFormat.of().formatHex(hash, 0, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }

  private static String createRandomText() {
    byte[] bytes = new byte[LENGTH / 4 * 3];
    RANDOM.nextBytes(bytes);
    return BASE64.encodeToString(bytes);
  }
}
