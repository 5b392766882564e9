package io.keyway.redis.transport;

import io.keyway.redis.Command;
import io.keyway.redis.Credentials;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.config.Protocol;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Brings a socket to the configured protocol, login, database and name: after connecting, and again
 * after RESET. The steps go out in one write, and each answer is checked. A wrong one closes the
 * socket.
 */
final class Handshake {
  /**
   * One exchange.
   *
   * @param findMismatch says, from an accepted reply, why this is the wrong server
   */
  private record Step(
      Command<Reply> command,
      Predicate<Reply> accepts,
      Function<Reply, Optional<String>> findMismatch) {
    Step(Command<Reply> command, Predicate<Reply> accepts) {
      this(command, accepts, reply -> Optional.empty());
    }
  }

  private static final Step RESET = new Step(Command.of("RESET"), matchStatus("RESET"));

  /** An ACL may refuse PING and a server may still be loading. Only a missing login matters. */
  private static final Step PING =
      new Step(
          Command.of("PING"),
          matchStatus("PONG").or(reply -> reply.isError() && !isAuthError(reply)));

  static final String RESP2_ADVICE = ". If it does not speak RESP3, set protocol=resp2.";

  private static final Step READONLY = new Step(Command.of("READONLY"), matchStatus("OK"));

  static final Command<Reply> INFO_SERVER = Command.of("INFO", "server");
  private static final Command<Reply> WHOAMI = Command.of("ACL", "WHOAMI");

  /** Matches the errors of servers and proxies that do not implement HELLO 3. */
  private static final Pattern HELLO_UNSUPPORTED =
      Pattern.compile(
          "(?i)hello|proto|resp3|command|unknown|unsupported|not supported|invalid request");

  /** Room for the server section of INFO, which limits below this would refuse. */
  private static final int INFO_BYTES = 4096;

  /** An error that contains this many leading characters of the secret is redacted. */
  private static final int SECRET_PREFIX_LENGTH = 12;

  private final RedisSocket socket;
  private final Endpoint endpoint;
  private final Settings settings;
  private final Credentials credentials;
  private final boolean hasLogin;
  private final boolean reset;
  private final Runnable onSuccess;

  private Handshake(RedisSocket socket, Endpoint endpoint, boolean reset, Runnable onSuccess) {
    this.socket = socket;
    this.endpoint = endpoint;
    this.settings = endpoint.settings();
    this.credentials = socket.secrets().current().login();
    this.hasLogin = socket.secrets().current().hasLogin();
    this.reset = reset;
    this.onSuccess = onSuccess;
  }

  static void afterConnect(RedisSocket socket, Endpoint endpoint, Runnable onSuccess) {
    new Handshake(socket, endpoint, false, onSuccess).send();
  }

  static void afterReset(RedisSocket socket, Endpoint endpoint, Runnable onSuccess) {
    new Handshake(socket, endpoint, true, onSuccess).send();
  }

  private void send() {
    List<Step> steps = buildSteps();
    Deadline unlimited = Deadline.after(Deadline.FOREVER); // The caller has the timeout.
    for (int i = 0; i < steps.size() && !socket.isClosed(); i++) {
      Step step = steps.get(i);
      boolean last = i == steps.size() - 1;
      socket.sendWithPriority(
          Request.async(step.command(), unlimited, request -> check(step, request, last)));
    }
  }

  static Command<Reply> auth(Credentials login) {
    String username = login.username();
    return username == null
        ? Command.of("AUTH", login.secret())
        : Command.of("AUTH", username, login.secret());
  }

  /** Returns whether the reply to {@link #INFO_SERVER} is within the configured limits. */
  static boolean allowsInfoReply(Settings settings) {
    return Stream.of(Setting.MAX_BULK_BYTES, Setting.MAX_MESSAGE_BYTES, Setting.MAX_BUFFER_BYTES)
        .allMatch(limit -> settings.get(limit) >= INFO_BYTES);
  }

  private List<Step> buildSteps() {
    RoleCheck role = new RoleCheck(endpoint.role());
    List<Step> steps = new ArrayList<>();
    if (reset) {
      steps.add(RESET);
    }
    if (settings.get(Setting.PROTOCOL) == Protocol.RESP3) {
      var hello = Command.named("HELLO").arg(3);
      if (hasLogin) {
        String username = Objects.requireNonNullElse(credentials.username(), "default");
        hello.arg("AUTH").arg(username).arg(credentials.secret());
      }
      steps.add(new Step(hello.raw(), Handshake::isResp3Greeting, role::checkHello));
    } else if (hasLogin) {
      steps.add(new Step(auth(credentials), matchStatus("OK")));
    }
    if (settings.get(Setting.PROTOCOL) == Protocol.RESP2 && !reset) {
      steps.addAll(buildResp2RoleChecks(role));
    }
    if (!reset && socket.secrets().current().mayHaveCertificateUser()) {
      steps.add(new Step(WHOAMI, _ -> true, this::recordInitialUser));
    }
    if (endpoint.role() == Role.CLUSTER_REPLICA) {
      steps.add(READONLY);
    }
    int database = settings.get(Setting.DATABASE);
    if (database != 0) {
      steps.add(new Step(Command.named("SELECT").arg(database).raw(), matchStatus("OK")));
    }
    Optional<String> name = settings.find(Setting.CLIENT_NAME);
    if (name.isPresent() && endpoint.setName.shouldSend()) {
      Command<Reply> setName = Command.of("CLIENT", "SETNAME", name.get());
      steps.add(new Step(setName, matchStatus("OK").or(Reply::isError), this::recordRejectedName));
    }
    // Redis 8 sends no answer to a failed login that follows another command. With a PING behind
    // it the answers shift by one, and the check fails at once instead of waiting for ever.
    boolean loginMayGoUnanswered = reset && hasLogin;
    boolean nothingProvesAccess = !hasLogin && settings.get(Setting.PROTOCOL) == Protocol.RESP2;
    if (loginMayGoUnanswered || (nothingProvesAccess && !reset)) {
      steps.add(PING);
    }
    return steps;
  }

  private List<Step> buildResp2RoleChecks(RoleCheck role) {
    List<Step> checks = new ArrayList<>();
    Predicate<Reply> loggedIn = reply -> !isAuthError(reply);
    if (allowsInfoReply(settings)) {
      checks.add(new Step(INFO_SERVER, loggedIn, role::checkInfo));
    }
    if (endpoint.role() == Role.MONITORED_PRIMARY) {
      checks.add(new Step(Command.of("ROLE"), loggedIn, role::checkRole));
    }
    return checks;
  }

  /** An error reply leaves the user unknown, so the socket is never reset. */
  private Optional<String> recordInitialUser(Reply reply) {
    if (reply.equals(Reply.of("default"))) {
      socket.secrets().markDefaultUser();
    }
    return Optional.empty();
  }

  /** A rejected CLIENT SETNAME does not close the socket. */
  private Optional<String> recordRejectedName(Reply reply) {
    if (isUnavailable(reply) && !socket.isClosed()) {
      endpoint.setName.recordRejection(socket.address(), redactSecret(reply));
    }
    return Optional.empty();
  }

  /** Tells a command that is disabled from one that the server is too busy for. */
  private static boolean isUnavailable(Reply reply) {
    return reply.isError("ERR") || reply.isError("NOPERM");
  }

  private void check(Step step, Request request, boolean last) {
    Reply reply = request.reply(0);
    Failure failure = request.failure();
    if (failure != null) {
      socket.close(failure);
    } else if (reply != null && isConnectionRejected(reply)) {
      socket.close(
          endpoint.newConnectFailure(
              "the server rejected the connection with " + redactSecret(reply), null));
    } else if (reply != null && !step.accepts().test(reply)) {
      if (step.equals(RESET) && isUnavailable(reply)) {
        endpoint.reset.recordRejection(socket.address(), redactSecret(reply));
      }
      socket.close(newRejectionFailure(step.command(), reply));
    } else if (reply != null) {
      step.findMismatch().apply(reply).ifPresent(detail -> socket.closeAsLost(detail, null));
    }
    if (last && !socket.isClosed()) {
      socket.secrets().onHandshakeSuccess();
      onSuccess.run();
    }
  }

  private String redactSecret(Reply reply) {
    String answer = reply.toString();
    // A proxy may quote our arguments in words of its own, and cut a long token short.
    String secret = credentials.secret();
    String start = secret.substring(0, Math.min(secret.length(), SECRET_PREFIX_LENGTH));
    return !secret.isEmpty() && answer.contains(start)
        ? "an error that is not shown, since it holds the password"
        : answer;
  }

  private Failure newRejectionFailure(Command<?> command, Reply reply) {
    String exchange = "the server answered " + command + " with " + redactSecret(reply);
    // Valkey answers NOAUTH to a command that it does not know. HELLO never would, given a login.
    boolean lacksHello = command.name().equals("HELLO") && hasLogin && reply.isError("NOAUTH");
    if (!lacksHello && (isAuthError(reply) || (command.name().equals("AUTH") && reply.isError()))) {
      if (!socket.secrets().isTrial()) {
        endpoint.rotator().onRejected();
      }

      return new Failure(
          Reason.AUTHENTICATION,
          "cannot log in to %s: %s. Check %s."
              .formatted(socket.address(), exchange, loginSettings()));
    }
    if (reset) {
      return new Failure(Reason.SERVER_ERROR, "cannot reset " + socket.address() + ": " + exchange);
    }
    String advice =
        lacksHello || (command.name().equals("HELLO") && isHelloUnsupported(reply))
            ? RESP2_ADVICE
            : "";
    return endpoint.newConnectFailure(exchange + advice, null);
  }

  private String loginSettings() {
    if (endpoint.role() == Role.SENTINEL) {
      return "sentinelUsername and sentinelPassword";
    }
    if (settings.find(Setting.CREDENTIALS_SUPPLIER).isPresent()) {
      return "what credentialsSupplier gives";
    }
    Setting<?> source =
        Stream.<Setting<?>>of(Setting.PASSWORD_FILE, Setting.PASSWORD_ENV)
            .filter(each -> settings.find(each).isPresent())
            .findFirst()
            .orElse(Setting.PASSWORD);
    boolean padded = !credentials.secret().equals(credentials.secret().strip());
    return "username and " + source + (padded ? ", where spaces around the password count" : "");
  }

  /** The server sends these errors on accept, regardless of the command, and closes the socket. */
  private static boolean isConnectionRejected(Reply reply) {
    return reply.isError("DENIED") || reply.isError("ERR max number of clients");
  }

  private static boolean isHelloUnsupported(Reply reply) {
    return !reply.isError() || HELLO_UNSUPPORTED.matcher(reply.errorMessage()).find();
  }

  private static boolean isAuthError(Reply reply) {
    return reply.isError("NOAUTH") || reply.isError("WRONGPASS");
  }

  private static boolean isResp3Greeting(Reply reply) {
    return reply.type() == Reply.Type.MAP
        && RoleCheck.findField(reply, "proto").orElse("3").equals("3");
  }

  private static Predicate<Reply> matchStatus(String expected) {
    return reply -> reply.type() == Reply.Type.SIMPLE_STRING && expected.equals(reply.asString());
  }
}
