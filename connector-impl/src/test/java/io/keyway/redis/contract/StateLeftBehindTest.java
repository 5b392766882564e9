package io.keyway.redis.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.keyway.redis.Command;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.Transaction;
import io.keyway.redis.commands.BlockingCommands;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A borrower sets state through raw commands, and no other borrower sees it. */
class StateLeftBehindTest extends ContractTestBase {
  /**
   * The fields of CLIENT INFO that commands can set. Each server has some of them. An open MULTI
   * shows in the flags.
   */
  private static final List<String> STATE =
      List.of(
          "name",
          "flags",
          "db",
          "sub",
          "psub",
          "ssub",
          "watch",
          "user",
          "redir",
          "resp",
          "lib-name",
          "lib-ver",
          "capa");

  private static final String[][] CONFIGURATIONS = {
    {"maxLeases=1"},
    {"maxLeases=1", "protocol=resp2"},
    {"maxLeases=1", "database=2", "username=ann", "password=pw", "clientName=shop"},
    {"maxLeases=1", "database=2", "username=ann", "password=pw", "protocol=resp2"}
  };

  @BeforeEach
  void addUsers() {
    addUser("ann", "pw");
    addUser("bob", "pw");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MULTI",
        "MULTI; SET queued 1",
        "MULTI; NOSUCHCOMMAND",
        "WATCH watched",
        "SELECT 5",
        "select 5",
        "SELECT 0",
        "MULTI; SELECT 5; EXEC",
        "HELLO 2",
        "HELLO 3",
        "HELLO 3 AUTH bob pw SETNAME mine",
        "AUTH bob pw",
        "RESET",
        "CLIENT SETNAME mine",
        "CLIENT TRACKING ON BCAST",
        "CLIENT TRACKING ON OPTIN; CLIENT CACHING YES",
        "CLIENT NO-TOUCH ON",
        "READONLY"
      })
  void stateThatResetClearsIsAbsentOnTheReusedSocket(String commands) {
    for (String[] settings : CONFIGURATIONS) {
      assertThat(nextBorrowerGetsSameSocket(client(settings), commands)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CLIENT SETINFO lib-name mine",
        "client setinfo lib-ver 1",
        "CLIENT CAPA redirect",
        "CLIENT NO-EVICT ON",
        "CLIENT IMPORT-SOURCE ON",
        "MULTI; CLIENT NO-EVICT ON; EXEC",
        "REPLCONF listening-port 1"
      })
  void stateThatSurvivesResetClosesTheSocket(String commands) {
    if (commands.contains("IMPORT-SOURCE")) {
      server.assumeValkey();
      server.call("CONFIG", "SET", "import-mode", "yes");
    }
    for (String[] settings : CONFIGURATIONS) {
      assertThat(nextBorrowerGetsSameSocket(client(settings), commands)).isFalse();
    }
  }

  private boolean nextBorrowerGetsSameSocket(RedisClient client, String commands) {
    Map<String, String> fresh;
    Reply.Type shape;
    try (RedisConnection first = client.lease()) {
      fresh = getClientInfo(first);
      shape = first.execute("HGETALL", "none").type();
    }
    client.redis().set("where", "home");

    try (RedisConnection previousBorrower = client.getConnection()) {
      for (String command : commands.split("; ", -1)) {
        Reply reply = previousBorrower.execute(command.split(" ", -1));
        assumeFalse(
            reply.isError() && !command.startsWith("NOSUCH"),
            () -> "The server lacks " + command + ": " + reply);
      }
      assertWorksAsConfigured(client.redis(), shape);
    }

    RedisConnection next = client.lease();
    Map<String, String> found = getClientInfo(next);
    STATE.forEach(field -> assertThat(found.get(field)).as(field).isEqualTo(fresh.get(field)));
    assertWorksAsConfigured(next, shape);
    client.redis().incr("watched");
    next.execute("MULTI");
    assertThat(next.execute("EXEC").asList()).as("a transaction with nothing watched").isEmpty();
    return found.get("id").equals(fresh.get("id"));
  }

  private static void assertWorksAsConfigured(
      BlockingCommands<String, String> other, Reply.Type shape) {
    assertThat(other.get("where")).isEqualTo("home");
    assertThat(other.get("queued")).isNull();
    assertThat(other.execute("HGETALL", "none").type()).isEqualTo(shape);
  }

  @ParameterizedTest
  @ValueSource(strings = {"async", "pipeline", "transaction"})
  void stateThatSurvivesResetIsDetectedInEverySubmissionMode(String submissionMode) {
    server.assumeAtLeast("7.0");
    RedisClient client = client("maxLeases=1");
    Command<Reply> noEvict = Command.of("CLIENT", "NO-EVICT", "ON");

    try (RedisConnection previousBorrower = client.getConnection()) {
      switch (submissionMode) {
        case "async" -> previousBorrower.async().execute(noEvict).join();
        case "pipeline" -> {
          try (Pipeline pipeline = previousBorrower.pipeline()) {
            pipeline.get("k");
            pipeline.execute(noEvict);
          }
        }
        default -> {
          Transaction transaction = previousBorrower.multi();
          transaction.execute(noEvict);
          transaction.exec();
        }
      }
      assertThat(getClientInfo(previousBorrower)).containsEntry("flags", "e");
    }

    assertThat(getClientInfo(client.lease())).containsEntry("flags", "N");
  }

  @Test
  void aLateReplyDoesNotReachTheNextBorrower() {
    RedisClient client = client("maxLeases=1");
    try (RedisConnection previousBorrower = client.lease()) {
      sendIncrAndHoldReply(previousBorrower, "n").cancel(false);
    }

    RedisConnection next = client.getConnection();
    CompletableFuture<Reply> name = next.executeAsync("ACL", "WHOAMI");
    relay.releaseReplies();

    assertThat(name.join().asString()).isEqualTo("default");
    assertThat(relay.acceptedSocketCount()).isOne();
  }

  @Test
  void aScriptsSelectDoesNotMoveTheSharedSocket() {
    Redis redis = client().redis();

    redis.execute("EVAL", "redis.call('SELECT', 5) redis.setresp(2)", "0").orThrow();
    redis.set("where", "home");

    assertThat(server.call("GET", "where")).isEqualTo("home");
  }
}
