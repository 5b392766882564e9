package io.keyway.redis.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Redis;
import io.keyway.redis.cdi.RedisStream;
import io.keyway.redis.fixtures.ManualPage;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.MessageSender;
import jakarta.inject.Inject;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The bean of docs/guide.md, and its test. */
class GuideBeanTest {
  @AutoClose private static final RedisServer SERVER = RedisServer.start();

  @BeforeAll
  static void configureServer() {
    System.setProperty("keyway.test.url", SERVER.url());
    System.setProperty("keyway.test.flushDatabase", "true");
  }

  @AfterAll
  static void clearConfiguration() {
    System.clearProperty("keyway.test.url");
    System.clearProperty("keyway.test.flushDatabase");
  }

  @Test
  void theGuideShowsTheseExamples() {
    assertThat(ManualPage.readJavaBlocks("guide.md"))
        .containsSequence(ManualPage.readExamples(GuideBeanTest.class));
  }

  // example
  public record Signup(String email) {}

  static class Signups {
    @Inject Redis redis;

    @Inject
    @RedisStream("signups")
    MessageSender<Signup> sender;

    void register(String email) {
      redis.onCommit().sadd("members", email);
      sender.send(new Signup(email));
    }
  }

  // end

  // example
  @Test
  @ExtendWith(KeywayExtension.class)
  void onlyACommittedSignupIsStoredAndSent(RedisTestKit kit, Redis redis) {
    Signups signups = kit.inject(new Signups());

    kit.runAndRollBack(() -> signups.register("ann@example.com"));
    kit.runAndCommit(() -> signups.register("bob@example.com"));

    assertThat(redis.smembers("members")).containsExactly("bob@example.com");
    assertThat(kit.listSentMessages("signups", Signup.class))
        .containsExactly(new Signup("bob@example.com"));
  }
  // end
}
