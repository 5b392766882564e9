package io.keyway.redis.security;

import static io.keyway.redis.fixtures.Certificates.PASSWORD;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keyway.redis.RedisException;
import io.keyway.redis.config.Settings;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.Identity;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loading the TLS files and configuring the engine, without a socket. */
class TlsLoadingTest {
  private static final Identity CLIENT = Certificates.rsaClient();

  private static AbstractStringAssert<?> assertRejected(String query) {
    Settings settings = Settings.fromUrl("rediss://cache?" + query);
    RedisException failure = assertThrows(RedisException.class, () -> Tls.load(settings));
    assertThat(failure.reason()).isEqualTo(RedisException.Reason.INVALID_SETTINGS);
    return assertThat(failure.getMessage()).doesNotContain(PASSWORD, "hunter2");
  }

  private static String buildPemQuery(Identity client, Path key) {
    return "tlsCertificateFile=" + client.certificate() + "&tlsPrivateKeyFile=" + key;
  }

  @ParameterizedTest
  @CsvSource({
    "cache.example,cache.example",
    "cache,cache",
    "cache.example.,cache.example",
    "10.0.0.5?tlsServerName=cache,cache",
    "10.0.0.5,",
    "[::1],"
  })
  void sniContainsTheHostNameButNeverAnAddress(String server, String name) {
    Settings settings = Settings.fromUrl("rediss://" + server);
    SslHandler handler = Tls.load(settings).newHandler(settings.address());

    List<SNIServerName> serverNames =
        Objects.requireNonNullElse(handler.engine().getSSLParameters().getServerNames(), List.of());
    assertThat(serverNames).isEqualTo(name == null ? List.of() : List.of(new SNIHostName(name)));
    assertThat(handler.getHandshakeTimeoutMillis()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"tlsCertificateAuthority", "tlsCertificateFile", "tlsTrustStore", "tlsKeyStore"})
  void aMissingFileIsReportedWithItsSetting(String setting, @TempDir Path directory) {
    Path file = directory.resolve("missing");

    assertRejected(setting + "=" + file).contains(setting + " " + file, "no such readable file");
  }

  @Test
  void aFileOfTheWrongTypeIsReported() {
    assertRejected("tlsCertificateAuthority=" + Certificates.trustStore("JKS"))
        .contains("tlsCertificateAuthority", "BEGIN CERTIFICATE");
    assertRejected("tlsTrustStore=" + Certificates.authority())
        .contains("not a PKCS12 or JKS store");
    assertRejected("tlsCertificateFile=" + CLIENT.certificate()).contains("BEGIN PRIVATE KEY");
    assertRejected(buildPemQuery(CLIENT, CLIENT.certificate()))
        .contains("tlsPrivateKeyFile", "BEGIN PRIVATE KEY");
    assertRejected(
            "tlsKeyStorePassword=" + PASSWORD + "&tlsKeyStore=" + Certificates.trustStore("JKS"))
        .contains("no private key");
  }

  @Test
  void aKeyOfAnotherAlgorithmThanTheCertificateIsRejected() {
    assertRejected(buildPemQuery(CLIENT, Certificates.ecClient().traditionalKey()))
        .contains("tlsPrivateKeyFile", "requires an RSA key");
  }

  @Test
  void aTruncatedOrUtf16FileIsRejected(@TempDir Path directory) throws IOException {
    String key = Files.readString(CLIENT.pkcs8Key());
    Path file = directory.resolve("file.pem");

    assertRejected(buildPemQuery(CLIENT, Files.writeString(file, key.substring(0, 500))))
        .contains("truncated");
    assertRejected(
            buildPemQuery(CLIENT, Files.writeString(file, key.replaceFirst("(?m)^\\w.*\\R", ""))))
        .contains("corrupt");
    assertRejected(buildPemQuery(CLIENT, Files.writeString(file, key, UTF_16)))
        .contains("saved as UTF-8");
    assertRejected(buildPemQuery(CLIENT, Files.writeString(file, "")))
        .contains("BEGIN PRIVATE KEY");
    assertRejected(buildPemQuery(CLIENT, CLIENT.keyStore("PKCS12"))).contains("tlsKeyStore");
    Files.writeString(file, Files.readString(Certificates.authority()), UTF_16);
    assertRejected("tlsCertificateAuthority=" + file).contains("saved as UTF-8");
  }

  @Test
  void aMissingOrWrongKeyPasswordIsReported() {
    String encrypted = buildPemQuery(CLIENT, CLIENT.encryptedKey());

    assertRejected(encrypted).contains("set tlsPrivateKeyPassword");
    assertRejected(encrypted + "&tlsPrivateKeyPassword=hunter2")
        .contains("check tlsPrivateKeyPassword");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PKCS12", "JKS"})
  void aMissingOrWrongStorePasswordIsReported(String type) {
    String query = "tlsKeyStore=" + CLIENT.keyStore(type);

    assertRejected(query).contains("tlsKeyStorePassword");
    assertRejected(query + "&tlsKeyStorePassword=hunter2").contains("tlsKeyStorePassword is wrong");
    assertRejected(query + "&tlsPrivateKeyPassword=hunter2&tlsKeyStorePassword=" + PASSWORD)
        .contains("check tlsPrivateKeyPassword");
    assertRejected("tlsTrustStorePassword=hunter2&tlsTrustStore=" + Certificates.trustStore(type))
        .contains("tlsTrustStorePassword is wrong");
  }

  @Test
  void aTrustStoreThatIsUnreadableWithoutItsPasswordIsRejected() {
    assertRejected("tlsTrustStore=" + Certificates.trustStore("PKCS12"))
        .contains("set tlsTrustStorePassword");
  }
}
