package io.keyway.redis.config;

import static io.keyway.redis.RedisException.Reason.INVALID_SETTINGS;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.CredentialsSupplier;
import io.keyway.redis.RedisException;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The checked, immutable settings of one client. Two are equal when every setting has the same
 * effect, however it was spelled.
 */
public final class Settings {
  private static final int SENTINEL_PORT = 26379;

  /** Each value was made by its key's parser. Defaults are filled in. */
  private final Map<Setting<?>, Object> values;

  /** Cached, because each transaction uses its settings as a map key. */
  private final int hash;

  private Settings(Map<Setting<?>, Object> values) {
    this.values = Map.copyOf(values);
    this.hash = this.values.hashCode();
  }

  /** As {@link #of(Map)}, with {@code url} as the only property. */
  public static Settings fromUrl(String url) {
    return of(Map.of(Setting.URL.name(), url));
  }

  /**
   * Reads properties, which may include {@code url}. A separate property overrides the URL's part.
   * Null and blank values count as not set.
   *
   * @throws RedisException with reason {@code INVALID_SETTINGS}
   */
  public static Settings of(Map<?, ?> properties) {
    return of(properties, Map.of());
  }

  /** As {@link #of(Map)}, with other defaults for some settings. The URL overrides them too. */
  public static Settings of(Map<?, ?> properties, Map<Setting<?>, String> defaults) {
    Map<Setting<?>, Object> propertyValues = SettingSource.fromProperties(properties).values();
    Map<Setting<?>, Object> urlValues =
        propertyValues.remove(Setting.URL) instanceof String url ? RedisUrl.parse(url) : Map.of();
    if (Boolean.TRUE.equals(urlValues.get(Setting.TLS))
        && Boolean.FALSE.equals(propertyValues.get(Setting.TLS))) {
      throw createTlsConflictException();
    }

    Map<Setting<?>, Object> values = new HashMap<>();
    for (Setting<?> setting : Setting.all()) {
      setting.defaultValue().ifPresent(value -> values.put(setting, value));
    }
    defaults.forEach((setting, text) -> values.put(setting, setting.parse(text).orElseThrow()));
    if (propertyValues.getOrDefault(Setting.TOPOLOGY, urlValues.get(Setting.TOPOLOGY))
        == TopologyKind.SENTINEL) {
      values.put(Setting.PORT, SENTINEL_PORT);
    }
    values.putAll(urlValues);
    values.putAll(propertyValues);
    Settings settings = new Settings(values);
    SettingsValidator.validate(settings);
    return settings;
  }

  /** Returns the value of a setting that has a default. Use {@link #find} for the others. */
  public <T> T get(Setting<T> setting) {
    return find(setting)
        .orElseThrow(
            () -> new IllegalArgumentException(setting + " is not set and has no default"));
  }

  /** Returns a setting's value or its default, if it has either. */
  @SuppressWarnings("unchecked") // See the field.
  public <T> Optional<T> find(Setting<T> setting) {
    return Optional.ofNullable((T) values.get(setting));
  }

  /** Returns the first of the {@link #addresses}, which is a standalone server's only one. */
  public Address address() {
    return addresses().getFirst();
  }

  /** Returns the listed addresses: of the server, of sentinels or of cluster nodes. */
  public List<Address> addresses() {
    return get(Setting.HOST).entries().stream()
        .map(entry -> entry.withDefaultPort(get(Setting.PORT)))
        .distinct()
        .toList();
  }

  /** Returns the settings of sockets to the sentinels, which have their own login and no data. */
  public Settings forSentinels() {
    Map<Setting<?>, Object> changed = withoutLogin();
    find(Setting.SENTINEL_USERNAME).ifPresent(name -> changed.put(Setting.USERNAME, name));
    find(Setting.SENTINEL_PASSWORD).ifPresent(text -> changed.put(Setting.PASSWORD, text));
    find(Setting.SENTINEL_PASSWORD_FILE)
        .ifPresent(file -> changed.put(Setting.PASSWORD_FILE, file));
    find(Setting.SENTINEL_PASSWORD_ENV).ifPresent(name -> changed.put(Setting.PASSWORD_ENV, name));
    changed.put(Setting.DATABASE, 0);
    find(Setting.SENTINEL_TLS).ifPresent(tls -> changed.put(Setting.TLS, tls));
    return new Settings(changed);
  }

  /** Returns the settings of the sockets that complete transactions. */
  public Settings forCommits() {
    Map<Setting<?>, Object> changed = new HashMap<>(values);
    changed.put(Setting.MAX_LEASES, get(Setting.MAX_COMMIT_LEASES));
    changed.put(Setting.READ_FROM, ReadFrom.PRIMARY);
    return new Settings(changed);
  }

  /** Returns the settings of a message-driven bean's client, which is not shared. */
  public Settings forConsumers() {
    Map<Setting<?>, Object> changed = new HashMap<>(values);
    changed.put(Setting.SHARING, true);
    changed.put(Setting.READ_FROM, ReadFrom.PRIMARY);
    changed.put(Setting.MAX_SUBSCRIPTIONS, Integer.MAX_VALUE); // At most one for each node.
    return new Settings(changed);
  }

  /** Returns the settings of a client that holds leases indefinitely, with the leak warning off. */
  public Settings withoutLeaseLeakDetection() {
    Map<Setting<?>, Object> changed = new HashMap<>(values);
    changed.put(Setting.LONG_LEASE_THRESHOLD, ChronoUnit.FOREVER.getDuration());
    return new Settings(changed);
  }

  /** Returns these settings with the whole login replaced, wherever that came from. */
  public Settings withLogin(@Nullable String username, String password) {
    Map<Setting<?>, Object> changed = withoutLogin();
    SettingSource login = new SettingSource();
    login.set(Setting.USERNAME, username == null ? "" : username);
    login.set(Setting.PASSWORD, password);
    changed.putAll(login.values());
    return new Settings(changed);
  }

  /** Returns a key that is equal for the settings before and after a change of the password. */
  public Settings withoutPassword() {
    Map<Setting<?>, Object> changed = new HashMap<>(values);
    Secret.PASSWORD.settings().forEach(changed::remove);
    return new Settings(changed);
  }

  private Map<Setting<?>, Object> withoutLogin() {
    Map<Setting<?>, Object> remaining = new HashMap<>(values);
    remaining.remove(Setting.USERNAME);
    remaining.remove(Setting.CREDENTIALS_SUPPLIER);
    Secret.PASSWORD.settings().forEach(remaining::remove);
    return remaining;
  }

  /**
   * Returns these settings with the supplier as the source of logins.
   *
   * @throws RedisException with reason {@code INVALID_SETTINGS} if they have another
   */
  public Settings withSupplier(CredentialsSupplier supplier) {
    Map<Setting<?>, Object> changed = new HashMap<>(values);
    SupplierSetting source = new SupplierSetting(supplier.getClass(), supplier);
    if (changed.put(Setting.CREDENTIALS_SUPPLIER, source) != null) {
      throw invalid("credentialsSupplier is given twice, in the settings and as an argument");
    }
    Settings settings = new Settings(changed);
    SettingsValidator.validate(settings);
    return settings;
  }

  /**
   * Returns the password to log in with, or nothing if there is no login. A named user without a
   * password has the empty one. This may block, as {@link Secret#read} does.
   */
  public Optional<String> readPassword() {
    return Secret.PASSWORD.read(this).or(() -> find(Setting.USERNAME).map(_ -> ""));
  }

  static RedisException invalid(String message) {
    return new RedisException(INVALID_SETTINGS, false, message);
  }

  static RedisException createTlsConflictException() {
    return invalid("the url asks for TLS, but tls is false: remove tls, or use a redis:// url");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Settings settings && values.equals(settings.values);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Lists the settings that differ from their defaults, with secrets masked. */
  @Override
  public String toString() {
    return Setting.all().stream()
        .filter(setting -> !find(setting).equals(setting.defaultValue()))
        .map(setting -> setting + "=" + (setting.isSecret() ? "***" : get(setting)))
        .collect(joining(", ", "Settings[", "]"));
  }
}
