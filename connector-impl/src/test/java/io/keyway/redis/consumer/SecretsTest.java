package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Credentials;
import io.keyway.redis.config.Settings;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.Identity;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.StreamListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * A stream's consumer holds one lease indefinitely, on a server that has neither RESET nor HELLO.
 */
class SecretsTest {
  @AutoClose
  private static final RedisServer SERVER =
      RedisServer.builder()
          .mutualTls()
          .arguments(RedisServer.argumentsToDisable("RESET HELLO"))
          .start();

  @RegisterExtension final ConsumerExtension beans = new ConsumerExtension();
  @AutoClose private final LogCapture log = new LogCapture();
  private final List<String> delivered = new CopyOnWriteArrayList<>();

  private static Credentials createUser(String name) {
    SERVER.call("ACL", "SETUSER", name, "on", ">token", "~*", "+@all", "-client");
    return new Credentials(name, "token");
  }

  private static Path writePem(Identity identity, Path file) throws IOException {
    return Files.writeString(
        file, Files.readString(identity.certificate()) + Files.readString(identity.pkcs8Key()));
  }

  private static List<String> listClientField(String field) {
    return SERVER.clients().stream().map(socket -> socket.get(field)).toList();
  }

  private void addAndAwaitDelivery(String value) {
    SERVER.call("XADD", "s", "*", "n", value);
    await().until(() -> delivered.contains(value));
  }

  @Test
  void aConsumerMovesToANewTokenAndANewCertificateWithoutAnOutage(@TempDir Path directory)
      throws IOException {
    Path pem = writePem(Certificates.ecClient(), directory.resolve("client.pem"));
    AtomicReference<Credentials> token = new AtomicReference<>(createUser("first"));
    String url =
        "%s?protocol=resp2&secretsCheckInterval=20ms&connectTimeout=1m&commandTimeout=1m"
                .formatted(SERVER.url())
            + "&tlsCertificateAuthority=%s&tlsCertificateFile=%s"
                .formatted(Certificates.authority(), pem);
    StreamListener listener = message -> delivered.add(message.field("n"));
    beans.start(
        new StreamConsumer(
            StreamOptions.of(ConsumerExtension.parseProperties("stream=s", "group=g")),
            beans.createContext(() -> Settings.fromUrl(url).withSupplier(token::get)),
            () -> ConsumerExtension.createEndpoint(listener)));
    addAndAwaitDelivery("1");

    token.set(createUser("second"));
    await().untilAsserted(() -> assertThat(listClientField("user")).containsOnly("second"));
    SERVER.call("ACL", "DELUSER", "first");
    addAndAwaitDelivery("2");

    List<String> oldClientIds = listClientField("id");
    writePem(Certificates.rsaClient(), pem);
    await()
        .untilAsserted(
            () -> assertThat(listClientField("id")).doesNotContainAnyElementsOf(oldClientIds));
    addAndAwaitDelivery("3");

    assertThat(delivered).containsExactly("1", "2", "3");
    assertThat(log.findContaining("WARNING"))
        .allMatch(line -> line.contains("tlsCertificateFile") || line.contains("slowCall"));
  }
}
