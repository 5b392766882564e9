package io.keyway.redis.security;

import static io.keyway.redis.RedisException.Reason.INVALID_SETTINGS;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.RedisException;
import io.keyway.redis.config.Secret;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Loads the certificate, key and store files. Each error names the setting and its file. */
final class TlsFiles {
  private interface Loader<T> {
    T load(Path file) throws IOException, GeneralSecurityException;
  }

  private final Settings settings;

  TlsFiles(Settings settings) {
    this.settings = settings;
  }

  List<Path> listPaths() {
    return Stream.of(
            Setting.TLS_CERTIFICATE_AUTHORITY,
            Setting.TLS_TRUST_STORE,
            Setting.TLS_KEY_STORE,
            Setting.TLS_CERTIFICATE_FILE,
            Setting.TLS_PRIVATE_KEY_FILE,
            Secret.TLS_PRIVATE_KEY_PASSWORD.file(),
            Secret.TLS_KEY_STORE_PASSWORD.file())
        .flatMap(setting -> settings.find(setting).stream())
        .toList();
  }

  /** Hashes the files' content, since a replaced file can have the same size and timestamp. */
  String computeFingerprint() {
    return listPaths().stream().map(TlsFiles::computeFingerprint).collect(joining(" "));
  }

  private static String computeFingerprint(Path file) {
    try {
      byte[] content = Files.isRegularFile(file) ? Files.readAllBytes(file) : new byte[0];
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
    } catch (IOException | GeneralSecurityException e) {
      return "unreadable"; // Loading the file reports the cause.
    }
  }

  /** Returns null for the JVM's default trust store. */
  TrustManager @Nullable [] loadTrustManagers() {
    return loadIfSet(Setting.TLS_CERTIFICATE_AUTHORITY, TlsFiles::loadAuthorities)
        .or(() -> loadIfSet(Setting.TLS_TRUST_STORE, this::loadTrustStore))
        .orElse(null);
  }

  /** Returns null if no client certificate is configured. */
  KeyManager @Nullable [] loadKeyManagers() {
    return loadIfSet(Setting.TLS_CERTIFICATE_FILE, this::loadClientCertificate)
        .or(() -> loadIfSet(Setting.TLS_KEY_STORE, this::loadKeyStore))
        .orElse(null);
  }

  private <T> Optional<T> loadIfSet(Setting<Path> setting, Loader<T> loader) {
    return settings.find(setting).map(file -> loadFile(setting, file, loader));
  }

  private static <T> T loadFile(Setting<Path> setting, Path file, Loader<T> loader) {
    try {
      if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
        throw new IOException("there is no such readable file");
      }
      return loader.load(file);
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new RedisException(
          INVALID_SETTINGS,
          false,
          "cannot use " + setting + " " + file.toAbsolutePath() + ": " + e.getMessage(),
          e);
    }
  }

  private static TrustManager[] loadAuthorities(Path file)
      throws IOException, GeneralSecurityException {
    KeyStore store = createEmptyStore();
    for (X509Certificate certificate : CertificateParser.parseAll(PemFile.read(file))) {
      store.setCertificateEntry("authority-" + store.size(), certificate);
    }
    return createTrustManagers(store);
  }

  private KeyManager[] loadClientCertificate(Path file)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> chain = CertificateParser.parseChain(PemFile.read(file));
    String algorithm = chain.getFirst().getPublicKey().getAlgorithm();
    String password = readPassword(Secret.TLS_PRIVATE_KEY_PASSWORD).orElse(null);
    Loader<PrivateKey> keyLoader =
        keyFile -> PrivateKeyParser.parse(PemFile.read(keyFile), algorithm, password);
    PrivateKey key =
        loadIfSet(Setting.TLS_PRIVATE_KEY_FILE, keyLoader)
            .orElseGet(() -> loadFile(Setting.TLS_CERTIFICATE_FILE, file, keyLoader));
    KeyStore store = createEmptyStore();
    store.setKeyEntry("client", key, new char[0], chain.toArray(X509Certificate[]::new));
    return createKeyManagers(store, "");
  }

  private static KeyStore createEmptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }

  private Optional<String> readPassword(Secret password) throws KeyException {
    try {
      return password.read(settings);
    } catch (RedisException e) {
      throw new KeyException(e.getMessage(), e);
    }
  }

  private TrustManager[] loadTrustStore(Path file) throws IOException, GeneralSecurityException {
    // Without a password the JDK reads what is not encrypted, which in JKS is every certificate.
    String password = settings.find(Setting.TLS_TRUST_STORE_PASSWORD).orElse(null);
    KeyStore store = openStore(file, Setting.TLS_TRUST_STORE_PASSWORD, password);
    if (store.size() == 0) {
      throw new KeyStoreException(
          "the store has no readable trusted certificate: set tlsTrustStorePassword, or add the CA with keytool -importcert");
    }
    return createTrustManagers(store);
  }

  private static TrustManager[] createTrustManagers(KeyStore store)
      throws GeneralSecurityException {
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  private KeyManager[] loadKeyStore(Path file) throws IOException, GeneralSecurityException {
    String storePassword = readPassword(Secret.TLS_KEY_STORE_PASSWORD).orElse("");
    KeyStore store = openStore(file, Setting.TLS_KEY_STORE_PASSWORD, storePassword);
    if (!containsPrivateKey(store)) {
      throw new KeyStoreException("the store contains no private key");
    }
    return createKeyManagers(
        store, readPassword(Secret.TLS_PRIVATE_KEY_PASSWORD).orElse(storePassword));
  }

  private static KeyManager[] createKeyManagers(KeyStore store, String keyPassword)
      throws GeneralSecurityException {
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    try {
      factory.init(store, keyPassword.toCharArray());
    } catch (UnrecoverableKeyException e) {
      throw new KeyException(KeyDecryptor.WRONG_PASSWORD_MESSAGE, e);
    }
    return factory.getKeyManagers();
  }

  private KeyStore openStore(Path file, Setting<String> setting, @Nullable String password)
      throws IOException, GeneralSecurityException {
    char[] characters = password == null ? null : password.toCharArray();
    try {
      return KeyStore.getInstance(file.toFile(), characters);
    } catch (KeyStoreException e) {
      throw new KeyStoreException("the file is not a PKCS12 or JKS store", e);
    } catch (IOException e) {
      throw e.getCause() instanceof UnrecoverableKeyException
          ? new IOException(setting + " is wrong or missing", e)
          : e;
    }
  }

  private static boolean containsPrivateKey(KeyStore store) throws KeyStoreException {
    for (String alias : Collections.list(store.aliases())) {
      if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
        return true;
      }
    }
    return false;
  }
}
