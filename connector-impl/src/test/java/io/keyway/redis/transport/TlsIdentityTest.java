package io.keyway.redis.transport;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The user that a client certificate maps to, and the JVM's TLS policy. */
class TlsIdentityTest {
  private static final String CERTIFICATE_USER = "ec-client";
  private static final int LEASE_COUNT = 3;

  @AutoClose private final RedisServer server = RedisServer.builder().mutualTls().start();

  private String buildUrl() {
    return server.url()
        + "?connectTimeout=1m&commandTimeout=1m&acquireTimeout=1m&resetTimeout=1m&maxLeases=1"
        + ("&tlsCertificateAuthority=" + Certificates.authority())
        + ("&tlsCertificateFile=" + Certificates.ecClient().certificate())
        + ("&tlsPrivateKeyFile=" + Certificates.ecClient().pkcs8Key());
  }

  private void enableCertificateLogin() {
    assumeTrue(
        String.valueOf(server.call("CONFIG", "GET", "tls-auth-clients-user")).contains("tls-auth"),
        "the server has no tls-auth-clients-user");
    server.call("ACL", "SETUSER", CERTIFICATE_USER, "on", "~*", "+@all");
    server.call("CONFIG", "SET", "tls-auth-clients-user", "CN");
  }

  /** Asserts the user of consecutive leases, and whether their socket is reused. */
  private void assertLeasesRunAs(String expectedUser, boolean expectsReuse, String url) {
    RedisClient client = RedisClient.create(url);
    try {
      List<Long> clientIds = new ArrayList<>();
      for (int i = 0; i < LEASE_COUNT; i++) {
        try (RedisConnection lease = client.lease()) {
          assertThat(lease.execute("CLIENT", "INFO").asString())
              .containsPattern(" user=" + expectedUser + "\\s");
          clientIds.add(lease.execute("CLIENT", "ID").asLong());
        }
      }
      assertThat(clientIds.stream().distinct()).hasSize(expectsReuse ? 1 : LEASE_COUNT);
      assertThat(client.diagnostics().returnFailures()).isZero();
    } finally {
      client.closeAndWait();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void everyLeaseRunsAsTheCertificateUser(String protocol) {
    enableCertificateLogin();

    assertLeasesRunAs(CERTIFICATE_USER, false, buildUrl() + "&protocol=" + protocol);
  }

  @Test
  void theCertificateUserIsPreservedIfWhoamiIsDenied() {
    enableCertificateLogin();
    server.call("ACL", "SETUSER", CERTIFICATE_USER, "-acl");

    assertLeasesRunAs(CERTIFICATE_USER, false, buildUrl());
  }

  @Test
  void aPasswordLoginOverridesTheCertificateAndAllowsReuse() {
    enableCertificateLogin();
    server.call("ACL", "SETUSER", "shop", "on", ">secret", "~*", "+@all");

    assertLeasesRunAs("shop", true, buildUrl() + "&username=shop&password=secret");
  }

  @Test
  void aCertificateWithoutAUserAllowsReuse() {
    assertLeasesRunAs("default", true, buildUrl());
  }

  /** Runs in a child JVM, because the JDK reads its TLS properties only once. */
  static final class PingMain {
    public static void main(String[] arguments) {
      RedisClient client = RedisClient.create(arguments[0]);
      try (RedisConnection connection = client.getConnection()) {
        IO.println(connection.execute("PING").asString());
      } catch (RedisException e) {
        IO.println(e.reason() + ": " + e.getMessage());
      } finally {
        client.closeAndWait();
      }
    }
  }

  @Tag("crashes")
  @ParameterizedTest
  @CsvSource({
    "jdk.tls.client.cipherSuites=TLS_CHACHA20_POLY1305_SHA256, TLS_AES_128_GCM_SHA256, CONNECT_FAILED",
    "jdk.tls.client.cipherSuites=TLS_CHACHA20_POLY1305_SHA256, TLS_CHACHA20_POLY1305_SHA256, PONG",
    "jdk.tls.client.protocols=TLSv1.2, TLS_AES_128_GCM_SHA256, CONNECT_FAILED"
  })
  void theJvmRestrictsCipherSuitesAndProtocols(
      String property, String serverCipherSuite, String expectedOutput, @TempDir Path directory)
      throws Exception {
    server.call("CONFIG", "SET", "tls-protocols", "TLSv1.3");
    server.call("CONFIG", "SET", "tls-ciphersuites", serverCipherSuite);
    Path output = directory.resolve("output.txt");

    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-D" + property,
                "-cp",
                System.getProperty("java.class.path"),
                PingMain.class.getName(),
                buildUrl())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(child.waitFor(2, MINUTES)).isTrue();
      assertThat(Files.readString(output)).contains(expectedOutput);
    } finally {
      child.destroyForcibly();
    }
  }
}
