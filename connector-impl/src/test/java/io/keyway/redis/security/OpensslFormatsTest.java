package io.keyway.redis.security;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.Identity;
import io.keyway.redis.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mutual TLS with keys and certificates that the openssl command wrote. */
class OpensslFormatsTest {
  private static final String PASSWORD = "hunter2";

  @AutoClose private static final RedisServer SERVER = RedisServer.builder().mutualTls().start();

  @TempDir Path directory;
  private final Map<String, Object> settings = new HashMap<>();

  @BeforeEach
  void setDefaults() {
    settings.put("url", SERVER.url() + "?connectTimeout=1m&commandTimeout=1m");
    settings.put("tlsCertificateAuthority", Certificates.authority());
    settings.put("tlsPrivateKeyPassword", PASSWORD);
    useIdentity(Certificates.ecClient());
  }

  private void useIdentity(Identity client) {
    settings.put("tlsCertificateFile", client.certificate());
    settings.put("tlsPrivateKeyFile", client.pkcs8Key());
  }

  /** Runs openssl in {@link #directory}, and returns the file that it wrote. */
  private Path runOpenssl(String arguments, String outputName) throws Exception {
    Path log = directory.resolve("openssl.log");
    var builder =
        new ProcessBuilder(("openssl " + arguments + " -out " + outputName).split(" ", -1));
    Process process;
    try {
      process =
          builder
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException e) {
      return abort("openssl is not installed: " + e.getMessage());
    }
    try {
      assertThat(process.waitFor(1, MINUTES)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(log)).isZero();
      return directory.resolve(outputName);
    } finally {
      process.destroyForcibly();
    }
  }

  private void convertKey(Identity client, String command) throws Exception {
    useIdentity(client);
    Files.write(directory.resolve("input"), Files.readAllBytes(client.pkcs8Key()));
    settings.put(
        "tlsPrivateKeyFile", runOpenssl(command + " -in input -passout pass:" + PASSWORD, "key"));
  }

  private void assertConnects() {
    RedisClient client = RedisClient.create(settings);
    try {
      assertThat(client.redis().get("missing")).isNull();
    } finally {
      client.closeAndWait();
    }
    assertThat(Security.getProvider("BC")).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pkey -traditional",
        "pkey -text",
        "pkey -outform DER",
        "pkcs8 -topk8 -nocrypt -outform DER"
      })
  void anUnencryptedKeyIsLoaded(String command) throws Exception {
    for (Identity client : new Identity[] {Certificates.rsaClient(), Certificates.ecClient()}) {
      convertKey(client, command);
      assertConnects();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pkey -traditional -aes128",
        "pkey -traditional -aes256",
        "pkey -traditional -des3",
        "pkcs8 -topk8",
        "pkcs8 -topk8 -outform DER",
        "pkcs8 -topk8 -v2 des3",
        "pkcs8 -topk8 -v2 aes192 -v2prf hmacWithSHA1",
        "pkcs8 -topk8 -v2 aes128 -v2prf hmacWithSHA512",
        "pkcs8 -topk8 -v1 PBE-SHA1-3DES"
      })
  void anEncryptedKeyIsLoadedOnlyWithItsPassword(String command) throws Exception {
    convertKey(Certificates.rsaClient(), command);
    assertConnects();

    settings.put("tlsPrivateKeyPassword", "incorrect");
    assertThatThrownBy(this::assertConnects).hasMessageContaining("check tlsPrivateKeyPassword");
    settings.remove("tlsPrivateKeyPassword");
    assertThatThrownBy(this::assertConnects).hasMessageContaining("set tlsPrivateKeyPassword");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pkcs8 -topk8 -scrypt", "pkey -traditional -camellia128"})
  void anUnsupportedEncryptionIsNotReportedAsAWrongPassword(String command) throws Exception {
    convertKey(Certificates.ecClient(), command);

    assertThatThrownBy(this::assertConnects)
        .hasMessageContaining("encryption is not supported")
        .hasMessageNotContaining("tlsPrivateKeyPassword");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x509 -outform DER -in",
        "x509 -text -in",
        "x509 -addtrust serverAuth -in",
        "crl2pkcs7 -nocrl -certfile",
        "crl2pkcs7 -nocrl -outform DER -certfile"
      })
  void aCertificateIsLoaded(String command) throws Exception {
    for (String setting : new String[] {"tlsCertificateAuthority", "tlsCertificateFile"}) {
      Files.copy((Path) settings.get(setting), directory.resolve(setting));
      settings.put(setting, runOpenssl(command + " " + setting, setting + ".converted"));
    }

    assertConnects();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ecparam -genkey -name secp384r1", "genpkey -algorithm ed25519"})
  void aGeneratedKeyIsLoaded(String command) throws Exception {
    settings.put("tlsPrivateKeyFile", runOpenssl(command, "key"));
    Path certificate = runOpenssl("req -x509 -key key -subj /CN=generated", "certificate");
    settings.put("tlsCertificateFile", certificate);

    try (RedisServer server =
        RedisServer.builder()
            .mutualTls()
            .arguments("--tls-ca-cert-file", certificate.toString())
            .start()) {
      settings.put("port", server.port());
      assertConnects();
    }
  }

  @Test
  void aBundleMayHaveAnyOrderAndAnyLineSeparator() throws IOException {
    Identity client = Certificates.ecClient();
    StringBuilder bundle = new StringBuilder();
    for (Path part :
        new Path[] {
          Certificates.otherAuthority(),
          Certificates.authority(),
          client.traditionalKey(),
          client.certificate()
        }) {
      bundle.append(Files.readString(part).strip());
    }
    settings.remove("tlsPrivateKeyFile");

    for (String separator : new String[] {"\n", "\r", " ", "\\n", ""}) {
      String text = String.join(separator, bundle.toString().lines().toList());
      settings.put("tlsCertificateFile", Files.writeString(directory.resolve("bundle"), text));
      assertConnects();
    }
  }
}
