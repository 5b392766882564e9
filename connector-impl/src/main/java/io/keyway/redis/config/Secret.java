package io.keyway.redis.config;

import static io.keyway.redis.RedisException.Reason.AUTHENTICATION;

import io.keyway.redis.RedisException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A password that is given as it is, in a file, or in an environment variable. */
public enum Secret {
  PASSWORD(Setting.PASSWORD, Setting.PASSWORD_FILE, Setting.PASSWORD_ENV),
  SENTINEL_PASSWORD(
      Setting.SENTINEL_PASSWORD, Setting.SENTINEL_PASSWORD_FILE, Setting.SENTINEL_PASSWORD_ENV),
  TLS_PRIVATE_KEY_PASSWORD(
      Setting.TLS_PRIVATE_KEY_PASSWORD,
      Setting.TLS_PRIVATE_KEY_PASSWORD_FILE,
      Setting.TLS_PRIVATE_KEY_PASSWORD_ENV),
  TLS_KEY_STORE_PASSWORD(
      Setting.TLS_KEY_STORE_PASSWORD,
      Setting.TLS_KEY_STORE_PASSWORD_FILE,
      Setting.TLS_KEY_STORE_PASSWORD_ENV);

  @SuppressWarnings("ImmutableEnumChecker") // Setting is immutable despite its parser field.
  private final Setting<String> literal;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Setting<Path> file;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Setting<String> variable;

  Secret(Setting<String> literal, Setting<Path> file, Setting<String> variable) {
    this.literal = literal;
    this.file = file;
    this.variable = variable;
  }

  /** Returns the alternative sources of this secret, of which at most one is set. */
  List<Setting<?>> settings() {
    return List.of(literal, file, variable);
  }

  public Setting<Path> file() {
    return file;
  }

  /**
   * Returns the password, if one is set. This may block, since a file is read at each call.
   *
   * @throws RedisException with reason {@code AUTHENTICATION} if the file cannot be used
   */
  public Optional<String> read(Settings settings) {
    return settings
        .find(file)
        .map(this::readFile)
        .or(() -> settings.find(variable).map(System::getenv).map(Secret::trim))
        .or(() -> settings.find(literal));
  }

  private String readFile(Path path) {
    String password;
    try {
      password = trim(Files.readString(path));
    } catch (CharacterCodingException e) {
      String message = file + " " + path + " is not valid UTF-8: save it as UTF-8";
      throw new RedisException(AUTHENTICATION, false, message, e);
    } catch (IOException e) {
      String message = "cannot read " + file + " " + path + " as UTF-8 text: " + e;
      throw new RedisException(AUTHENTICATION, false, message, e);
    }
    if (password.contains("\0")) {
      String message = file + " " + path + " contains NUL bytes, as UTF-16 does: save it as UTF-8";
      throw new RedisException(AUTHENTICATION, false, message);
    }
    if (password.lines().count() != 1) {
      String message = file + " " + path + " must hold the password as its only line";
      throw new RedisException(AUTHENTICATION, false, message);
    }
    return password;
  }

  /** Drops what editors and {@code echo} add: a byte order mark, the line end and blank lines. */
  private static String trim(String text) {
    return text.replaceAll("\\A\uFEFF|[\r\n]\\s*\\z", "");
  }
}
