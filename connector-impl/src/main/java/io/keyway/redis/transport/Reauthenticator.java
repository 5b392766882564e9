package io.keyway.redis.transport;

import io.keyway.redis.Command;
import io.keyway.redis.Credentials;
import io.keyway.redis.Reply;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.resp.SessionState;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import org.jspecify.annotations.Nullable;

/**
 * Re-authenticates an open socket before the server closes it for expired credentials.
 *
 * <p>AUTH is never pipelined: it waits until no reply is pending, and requests wait for its reply.
 * Redis 8 may not reply to a failed AUTH, which would misalign later replies. AUTH is also deferred
 * inside MULTI and after ASKING or CLIENT CACHING, and never replaces a login that the borrower
 * chose. All methods run on the socket's loop.
 */
final class Reauthenticator {
  private final RedisSocket socket;
  private final Endpoint endpoint;
  private final SessionState session;

  private @Nullable Credentials pendingLogin;
  private boolean awaitingReply;

  Reauthenticator(RedisSocket socket, Endpoint endpoint, SessionState session) {
    this.session = session;
    this.socket = socket;
    this.endpoint = endpoint;
  }

  /** Called when a handshake resets the session state and authenticates. */
  void resetState() {
    pendingLogin = null;
    session.clear();
  }

  void switchTo(Credentials login) {
    pendingLogin = login;
    socket.resume();
  }

  boolean isInProgress() {
    return pendingLogin != null || awaitingReply;
  }

  boolean isAwaitingReply() {
    return awaitingReply;
  }

  /** Tracks the borrower's session state from the replies to its commands. */
  void observeReply(Command<?> command, Reply reply) {
    if (!awaitingReply) {
      session.observeReply(command, reply);
    }
  }

  /** Sends a pending AUTH if that is safe. Returns whether requests must wait. */
  boolean blocksRequests() {
    Credentials login = pendingLogin;
    if (awaitingReply || login == null || session.isLoginChanged()) {
      return awaitingReply;
    }
    if (!socket.handler().isIdle()) {
      return true; // Only the replies can tell what state the socket is in.
    }
    if (!session.affectsNextCommand()) {
      send(login);
    }
    return awaitingReply;
  }

  private void send(Credentials login) {
    pendingLogin = null;
    awaitingReply = true;
    Deadline deadline = Deadline.after(endpoint.commandTimeoutNanos());

    Failure timeoutFailure =
        socket.newConnectionFailure("no reply to AUTH within commandTimeout=" + deadline, null);
    IoThread.Timer timer =
        socket.io().schedule(deadline.nanos(), () -> socket.closeUnresponsive(timeoutFailure));
    socket.sendWithPriority(
        Request.async(
            Handshake.auth(login),
            deadline,
            request -> {
              timer.cancel();
              socket.io().execute(() -> onAuthReply(request.reply(0)));
            }));
  }

  private void onAuthReply(@Nullable Reply reply) {
    awaitingReply = false;
    if (reply != null && reply.isError()) {
      socket.replaceUnlessSubscribed(); // It keeps its old login until that expires.
    }
    socket.resume();
  }
}
