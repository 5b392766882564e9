package io.keyway.redis.transport;

import static io.keyway.redis.fixtures.Certificates.PASSWORD;
import static io.keyway.redis.fixtures.Certificates.WRONG_NAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Named.named;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.Identity;
import io.keyway.redis.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS against real servers, through the public API. */
class TlsTest {
  private static final String LONG_TIMEOUTS = "?connectTimeout=1m&commandTimeout=1m";
  private static final String CA_PARAMETER = "&tlsCertificateAuthority=" + Certificates.authority();

  @AutoClose private static final RedisServer SERVER = RedisServer.builder().tls().start();

  @AutoClose
  private static final RedisServer MUTUAL_TLS_SERVER = RedisServer.builder().mutualTls().start();

  private static void assertConnects(String url) {
    RedisClient client = RedisClient.create(url);
    try (RedisConnection connection = client.getConnection()) {
      assertThat(connection.execute("PING").asString()).isEqualTo("PONG");
    } finally {
      client.closeAndWait();
    }
  }

  private static AbstractStringAssert<?> assertConnectFails(String url) {
    RedisException failure = assertThrows(RedisException.class, () -> assertConnects(url));
    assertThat(failure.reason())
        .as(failure.getMessage())
        .isIn(RedisException.Reason.CONNECT_FAILED, RedisException.Reason.TIMEOUT);
    assertThat(failure.mayHaveRun()).isFalse();
    return assertThat(failure.getMessage());
  }

  private static String buildUrl(RedisServer server) {
    return server.url() + LONG_TIMEOUTS + CA_PARAMETER;
  }

  private static String buildPemQuery(Identity client, Path key) {
    return "&tlsCertificateFile=" + client.certificate() + "&tlsPrivateKeyFile=" + key;
  }

  static Stream<Named<String>> listClientIdentities() {
    String keyPassword = "&tlsPrivateKeyPassword=" + PASSWORD;
    String store = "&tlsKeyStorePassword=" + PASSWORD + "&tlsKeyStore=";
    return Stream.of(Certificates.rsaClient(), Certificates.ecClient())
        .flatMap(client ->
            Stream.of(
                named(client + " PKCS#8", buildPemQuery(client, client.pkcs8Key())),
                named(client + " traditional", buildPemQuery(client, client.traditionalKey())),
                named(
                    client + " encrypted",
                    buildPemQuery(client, client.encryptedKey()) + keyPassword),
                named(client + " PKCS12", store + client.keyStore("PKCS12")),
                named(client + " JKS", store + client.keyStore("JKS"))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "localhost"})
  void aClientCertificateIsNeededOnlyForMutualTls(String host) {
    assertConnects("rediss://" + host + ":" + SERVER.port() + LONG_TIMEOUTS + CA_PARAMETER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PKCS12", "JKS"})
  void theAuthorityCanComeFromATrustStore(String type) {
    assertConnects(
        SERVER.url()
            + LONG_TIMEOUTS
            + "&tlsTrustStorePassword="
            + PASSWORD
            + "&tlsTrustStore="
            + Certificates.trustStore(type));
  }

  @ParameterizedTest
  @MethodSource("listClientIdentities")
  void mutualTlsWorksWithEachFormOfKey(String identity) {
    assertConnects(buildUrl(MUTUAL_TLS_SERVER) + identity);
  }

  @Test
  void pemFilesMayContainSeveralBlocksAndExtraWhitespace(@TempDir Path directory)
      throws IOException {
    Identity client = Certificates.ecClient();
    Path authorities =
        writeBundle(
            directory.resolve("ca.pem"), Certificates.otherAuthority(), Certificates.authority());
    Path identity =
        writeBundle(directory.resolve("client.pem"), client.pkcs8Key(), client.certificate());

    assertConnects(
        MUTUAL_TLS_SERVER.url()
            + LONG_TIMEOUTS
            + "&tlsCertificateAuthority="
            + authorities
            + "&tlsCertificateFile="
            + identity);
  }

  private static Path writeBundle(Path file, Path first, Path second) throws IOException {
    String text = "\uFEFF# Exported\n" + Files.readString(first) + Files.readString(second);
    return Files.writeString(file, text.replaceAll("\\R", " \r\n  "));
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void aMissingOrUntrustedClientCertificateIsReported(String version) {
    Identity untrustedClient = Certificates.clientFromOtherAuthority();
    try (RedisServer server =
        RedisServer.builder().mutualTls().arguments("--tls-protocols", version).start()) {
      assertConnectFails(buildUrl(server)).contains("client certificate", "tlsCertificateFile");
      assertConnectFails(
              buildUrl(server) + buildPemQuery(untrustedClient, untrustedClient.pkcs8Key()))
          .contains("client certificate");
      assertConnectFails(
              buildUrl(server) + buildPemQuery(Certificates.ecClient(), untrustedClient.pkcs8Key()))
          .contains("client certificate");
    }
  }

  @Test
  void theHostIsVerifiedRegardlessOfClientName() {
    try (RedisServer server =
        RedisServer.builder().tls(Certificates.serverWithWrongName()).start()) {
      assertConnectFails(buildUrl(server) + "&clientName=" + WRONG_NAME)
          .contains("for another name", "127.0.0.1", "tlsServerName");
      assertConnectFails("rediss://localhost:" + server.port() + LONG_TIMEOUTS + CA_PARAMETER)
          .contains("for another name", "localhost");
    }
  }

  @Test
  void tlsServerNameReplacesTheHost() {
    try (RedisServer server =
        RedisServer.builder().tls(Certificates.serverWithWrongName()).start()) {
      assertConnects(buildUrl(server) + "&tlsServerName=" + WRONG_NAME);
    }
    assertConnectFails(buildUrl(SERVER) + "&tlsServerName=" + WRONG_NAME)
        .contains("for another name");
  }

  @Test
  void aNameThatJavaCannotVerifyIsReported() {
    assertConnectFails(buildUrl(SERVER) + "&tlsServerName=my_redis")
        .contains("underscore", "tlsServerName");
  }

  @Test
  void anUnknownAuthorityIsReported() {
    String url = SERVER.url() + LONG_TIMEOUTS;

    assertConnectFails(url).contains("unknown CA", "tlsCertificateAuthority");
    assertConnectFails(url + "&tlsCertificateAuthority=" + Certificates.otherAuthority())
        .contains("unknown CA");
  }

  @Test
  void anExpiredCertificateIsReported() {
    try (RedisServer server = RedisServer.builder().tls(Certificates.expiredServer()).start()) {
      assertConnectFails(buildUrl(server)).contains("has expired");
    }
  }

  @Test
  void aPlainClientOnATlsPortGetsATlsHint() {
    assertConnectFails("redis://127.0.0.1:" + SERVER.port() + LONG_TIMEOUTS).contains("rediss://");
  }

  @Test
  void aTlsClientOnAPlainPortGetsAPortHint() {
    // A plaintext server usually does not reply: it parses the ClientHello as an incomplete line.
    assertConnectFails(
            "rediss://127.0.0.1:"
                + SERVER.plainPort()
                + "?connectTimeout=2s&commandTimeout=1m"
                + CA_PARAMETER)
        .contains("TLS", "port");
  }
}
