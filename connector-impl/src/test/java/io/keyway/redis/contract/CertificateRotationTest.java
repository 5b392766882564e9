package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.fixtures.Certificates.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.Identity;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.NearCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TLS files that change during calls. The new ones are from another CA. */
class CertificateRotationTest extends ContractTestBase {
  private static final Identity OLD = Certificates.ecClient();
  private static final Identity NEW = Certificates.clientFromOtherAuthority();

  private final RedisServer mutual = closeAfter(RedisServer.builder().mutualTls().start());
  private final LogCapture log = closeAfter(new LogCapture());
  @TempDir private Path directory;

  @BeforeEach
  void installTheOldFiles() throws IOException {
    install("ca.crt", Certificates.authority());
    install("tls.crt", OLD.certificate());
    install("tls.key", OLD.pkcs8Key());
  }

  private Path install(String name, Path source) throws IOException {
    return Files.write(directory.resolve(name), Files.readAllBytes(source));
  }

  private RedisClient createTrustingClient(String... settings) {
    String authority = "tlsCertificateAuthority=" + directory.resolve("ca.crt");
    return createClientFor(mutual.url(), authority, String.join("&", settings));
  }

  private RedisClient withPemFiles(String interval) {
    return createTrustingClient(
        "secretsCheckInterval=" + interval,
        "tlsCertificateFile=" + directory.resolve("tls.crt"),
        "tlsPrivateKeyFile=" + directory.resolve("tls.key"));
  }

  private void setServerTrust(Path... authorities) throws IOException {
    StringBuilder bundle = new StringBuilder();
    for (Path authority : authorities) {
      bundle.append(Files.readString(authority));
    }
    Path file = Files.writeString(Files.createTempFile(directory, "trusted", ".crt"), bundle);
    mutual.call("CONFIG", "SET", "tls-ca-cert-file", file.toString());
  }

  private static long openNewSocket(RedisClient client) {
    try (RedisConnection connection = client.lease()) {
      long id = getClientId(connection);
      connection.discardConnection();
      return id;
    }
  }

  @Test
  void aNewCertificateAndThenItsKeyFailNoCallAndLoseNoMessage() throws IOException {
    setServerTrust(Certificates.authority(), Certificates.otherAuthority());
    RedisClient client = withPemFiles("20ms");
    List<String> received = new CopyOnWriteArrayList<>();
    closeAfter(client.subscribe("news", message -> received.add(message.value())));
    long lastOldSocket;
    try (Traffic traffic = new Traffic(client)) {
      install("tls.crt", NEW.certificate());
      waitUntilAsserted(
          () -> assertThat(log.findContaining("cannot use the new TLS files yet")).isNotEmpty());
      lastOldSocket = openNewSocket(client);
      traffic.awaitProgress();

      install("tls.key", NEW.pkcs8Key());
      waitUntilAsserted(
          () -> assertThat(log.findContaining("now uses the new TLS files")).isNotEmpty());
      mutual.call("PUBLISH", "news", "meanwhile");
      traffic.awaitProgress();
    }
    setServerTrust(Certificates.otherAuthority());

    assertThat(openNewSocket(client)).isGreaterThan(lastOldSocket);
    waitUntilAsserted(() ->
        assertThat(mutual.clients())
            .filteredOn(each -> Long.parseLong(each.get("id")) <= lastOldSocket)
            .map(each -> each.get("cmd"))
            .containsExactly("subscribe"));
    waitUntilAsserted(() -> assertThat(received).containsExactly("meanwhile"));
  }

  @Test
  void theNearCacheMovesToANewCertificate() throws IOException {
    mutual.call("SET", "key", "old");
    NearCache cache = withPemFiles("20ms").toolkit().nearCache();
    awaitHit(cache, "old");

    install("tls.crt", Certificates.rsaClient().certificate());
    install("tls.key", Certificates.rsaClient().pkcs8Key());

    waitUntilAsserted(() -> {
      assertThat(cache.get("key")).isEqualTo("old");
      assertThat(cache.counts().clears()).isPositive();
    });
    mutual.call("SET", "key", "new");
    awaitHit(cache, "new");
  }

  @Test
  void missingOrTruncatedFilesFailNoCall() throws IOException {
    RedisClient client = withPemFiles("1h");

    for (String name : List.of("ca.crt", "tls.crt", "tls.key")) {
      Path file = directory.resolve(name);
      String whole = Files.readString(file);
      Files.delete(file);
      assertThat(openNewSocket(client)).isPositive();
      Files.writeString(file, whole.substring(0, whole.length() / 2));
      assertThat(openNewSocket(client)).isPositive();
      Files.writeString(file, whole);
      assertThat(openNewSocket(client)).isPositive();
      assertThat(log.findContaining(file + ": there is no such readable file")).hasSize(1);
    }
    assertThat(log.findContaining("now uses")).isEmpty();
  }

  @Test
  void aNewCaIsUsedAsSoonAsTheServerSwitchesToIt() throws IOException {
    RedisClient client = withPemFiles("1h");
    install("ca.crt", Certificates.otherAuthority());
    long before = openNewSocket(client);

    Identity renewed = Certificates.serverFromOtherAuthority();
    Path both = directory.resolve("server.pem");
    mutual.assumeAtLeast(
        "7.0"); // Before that, CONFIG SET cannot change a key with its certificate.
    Files.writeString(
        both, Files.readString(renewed.certificate()) + Files.readString(renewed.pkcs8Key()));
    mutual.call("CONFIG", "SET", "tls-cert-file", "" + both, "tls-key-file", "" + both);

    assertThat(openNewSocket(client)).isGreaterThan(before);
    assertThat(log.findContaining("unknown CA")).hasSize(1);
  }

  @Test
  void aKeyStoreTakesEffectWhileANewPasswordIsStillRefused() throws IOException {
    mutual.call("ACL", "SETUSER", "ann", "on", ">known", "+@all");
    Path password = Files.writeString(directory.resolve("password"), "known");
    Path storePassword = Files.writeString(directory.resolve("store-password"), PASSWORD + "\n");
    RedisClient client =
        createTrustingClient(
            "username=ann&passwordFile=" + password,
            "tlsKeyStore=" + install("client.p12", OLD.keyStore("PKCS12")),
            "tlsKeyStorePasswordFile=" + storePassword);
    long before = openNewSocket(client);

    Files.writeString(password, "unknown");
    install("client.p12", NEW.keyStore("PKCS12"));
    setServerTrust(Certificates.otherAuthority());

    assertThat(openNewSocket(client)).isGreaterThan(before);
  }

  @Test
  void aKeysPasswordCanComeFromTheEnvironment() {
    RedisClient client =
        createTrustingClient(
            "tlsCertificateFile=" + OLD.certificate(),
            "tlsPrivateKeyFile=" + OLD.encryptedKey(),
            "tlsPrivateKeyPasswordEnv=KEYWAY_TEST_PASSWORD");

    assertThat(openNewSocket(client)).isPositive();
  }
}
