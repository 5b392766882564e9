package io.keyway.redis.config;

import static io.keyway.redis.config.Settings.invalid;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Rejects combinations of individually valid settings, so that no setting is silently ignored. */
final class SettingsValidator {
  private final Settings settings;

  private SettingsValidator(Settings settings) {
    this.settings = settings;
  }

  static void validate(Settings settings) {
    SettingsValidator validator = new SettingsValidator(settings);
    if (!validator.isSet(Setting.HOST)) {
      throw invalid("no host is set: set url, as in redis://cache-1:6379, or host");
    }
    validator.checkTopology();
    validator.checkXaSettings();
    validator.checkSecretSources();
    validator.checkTlsSettings();
    validator.rejectIfBothSet(Setting.TLS_CERTIFICATE_AUTHORITY, Setting.TLS_TRUST_STORE);
    validator.rejectIfBothSet(Setting.TLS_CERTIFICATE_FILE, Setting.TLS_KEY_STORE);
    validator.requireAnyOf(Setting.TLS_PRIVATE_KEY_FILE, Setting.TLS_CERTIFICATE_FILE);
    for (Setting<?> source : Secret.TLS_PRIVATE_KEY_PASSWORD.settings()) {
      validator.requireAnyOf(source, Setting.TLS_CERTIFICATE_FILE, Setting.TLS_KEY_STORE);
    }
    for (Setting<?> source : Secret.TLS_KEY_STORE_PASSWORD.settings()) {
      validator.requireAnyOf(source, Setting.TLS_KEY_STORE);
    }
    validator.requireAnyOf(Setting.TLS_TRUST_STORE_PASSWORD, Setting.TLS_TRUST_STORE);
  }

  private void checkSecretSources() {
    for (Secret secret : Secret.values()) {
      List<Setting<?>> configured = secret.settings().stream().filter(this::isSet).toList();
      if (configured.size() > 1) {
        rejectIfBothSet(configured.get(0), configured.get(1));
      }
    }
    Secret.PASSWORD
        .settings()
        .forEach(source -> rejectIfBothSet(source, Setting.CREDENTIALS_SUPPLIER));
  }

  private void checkTopology() {
    TopologyKind topology = settings.get(Setting.TOPOLOGY);
    if (topology != TopologyKind.SENTINEL) {
      rejectChangedSettings("sentinel", " is set without topology=sentinel");
    }
    switch (topology) {
      case STANDALONE -> {
        rejectForStandalone("host lists several servers", settings.addresses().size() > 1);
        rejectForStandalone("readFrom is replica", differsFromDefault(Setting.READ_FROM));
        rejectForStandalone("addressMap is set", differsFromDefault(Setting.ADDRESS_MAP));
      }
      case SENTINEL -> {
        if (!isSet(Setting.SENTINEL_MASTER)) {
          throw invalid(
              "topology=sentinel needs sentinelMaster, the name that the sentinels monitor");
        }
      }
      case CLUSTER -> {
        if (differsFromDefault(Setting.DATABASE)) {
          throw invalid("database must be 0 with topology=cluster: use key prefixes instead");
        }
      }
    }
  }

  private static void rejectForStandalone(String description, boolean condition) {
    if (condition) {
      throw invalid(description + ", which needs topology=sentinel or topology=cluster");
    }
  }

  private boolean differsFromDefault(Setting<?> setting) {
    return !settings.find(setting).equals(setting.defaultValue());
  }

  private void checkXaSettings() {
    if (settings.get(Setting.TRANSACTION_LEVEL) != TransactionLevel.XA) {
      rejectChangedSettings("xa", " is set without transactionLevel=xa");
    }
  }

  private void checkTlsSettings() {
    if (!settings.get(Setting.TLS) && !settings.find(Setting.SENTINEL_TLS).orElse(false)) {
      rejectChangedSettings("tls", " is set, but TLS is off: use a rediss:// url or tls=true");
    }
  }

  private void rejectChangedSettings(String namePrefix, String messageSuffix) {
    for (Setting<?> setting : Setting.all()) {
      if (setting.name().startsWith(namePrefix) && differsFromDefault(setting)) {
        throw invalid(setting + messageSuffix);
      }
    }
  }

  private void rejectIfBothSet(Setting<?> first, Setting<?> second) {
    if (isSet(first) && isSet(second)) {
      throw invalid(first + " and " + second + " are both set: keep one of them");
    }
  }

  private void requireAnyOf(Setting<?> setting, Setting<?>... anyOf) {
    if (isSet(setting) && Arrays.stream(anyOf).noneMatch(this::isSet)) {
      throw invalid(
          setting
              + " is set without "
              + Arrays.stream(anyOf).map(Setting::name).collect(Collectors.joining(" or ")));
    }
  }

  private boolean isSet(Setting<?> setting) {
    return settings.find(setting).isPresent();
  }
}
