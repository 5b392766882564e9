package io.keyway.redis.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.config.Setting;
import io.keyway.redis.eventloop.Buffers;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.security.Secrets;
import io.keyway.redis.security.Tls;
import io.keyway.redis.security.TlsFailures;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.ssl.SslHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Takes a new socket through name resolution, TCP, TLS and the handshake, under one deadline. It
 * runs on the loop, and a step that finds the socket closed stops there.
 */
final class ConnectAttempt {
  private static final WriteBufferWaterMark WRITE_BUFFER =
      new WriteBufferWaterMark(64 * 1024, 128 * 1024);

  private final RedisSocket socket;
  private final Endpoint endpoint;
  private final Deadline deadline;
  private volatile String step = "asking the sentinels for its address";

  /** A channel whose TCP connect is under way, and which the socket does not own yet. */
  private @Nullable PlainWriteChannel connecting;

  ConnectAttempt(RedisSocket socket, Endpoint endpoint) {
    this.socket = socket;
    this.endpoint = endpoint;
    this.deadline = Deadline.after(endpoint.settings().get(Setting.CONNECT_TIMEOUT));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in the socket's close.
  void start() {
    IoThread.Timer timer = socket.io().schedule(deadline.remainingNanos(), this::timeOut);
    socket.ready().thenRun(timer::cancel);
    socket.closed().thenRun(timer::cancel);
    socket.whenClosed(_ -> closeUnfinishedChannel());
    endpoint
        .resolveAddress()
        .thenCompose(located -> chooseSecrets())
        .thenComposeAsync(this::resolveHostAsync, socket.io().loop())
        .thenAccept(this::connect)
        .exceptionally(thrown -> {
          socket.close(Failure.of(thrown));
          return null;
        });
  }

  private void timeOut() {
    socket.closeAsLost("connectTimeout (" + deadline + ") passed while " + step, null);
  }

  private void closeUnfinishedChannel() {
    if (connecting != null) {
      RespChannelHandler.closeNow(connecting);
    }
  }

  /** Runs on the first I/O thread, which need not be the socket's. */
  private CompletableFuture<Secrets> chooseSecrets() {
    step = "waiting for its password, TLS files or credentialsSupplier";
    return socket.secrets().isTrial()
        ? CompletableFuture.completedFuture(socket.secrets().current())
        : endpoint.rotator().selectSecrets();
  }

  private CompletableFuture<List<InetAddress>> resolveHostAsync(Secrets secrets) {
    socket.secrets().use(secrets);
    step = "resolving its name";
    socket.pinAddress();
    return socket.io().offload(this::resolve);
  }

  private List<InetAddress> resolve() {
    try {
      // Lookups can queue up behind a resolver that hangs, and outlive their sockets.
      return socket.isClosed()
          ? List.of()
          : List.of(InetAddress.getAllByName(socket.address().host()));
    } catch (UnknownHostException e) {
      throw endpoint.newConnectFailure("unknown host", e).toException();
    }
  }

  /** Tries the addresses in turn, each with an equal share of the time that is left. */
  private void connect(List<InetAddress> addresses) {
    if (socket.isClosed()) {
      return;
    }
    step = "opening the TCP connection";
    long attemptTimeoutNanos =
        addresses.size() == 1 ? 0 : deadline.remainingNanos() / addresses.size();
    PlainWriteChannel channel = newChannel(NANOSECONDS.toMillis(attemptTimeoutNanos));
    connecting = channel;
    channel.setKeepAliveTimes(endpoint.settings().get(Setting.HEARTBEAT_INTERVAL));
    var _ = socket.io().loop().register(channel);
    // Continue on the loop thread, since a TLS engine retains the context of its creator.
    channel
        .connect(new InetSocketAddress(addresses.get(0), socket.address().port()))
        .addListener(
            result -> socket.executeOrAbort(() -> onConnect(channel, addresses, result.cause())));
  }

  private void onConnect(
      PlainWriteChannel channel, List<InetAddress> addresses, @Nullable Throwable cause) {
    if (cause == null) {
      startTls(channel);
      return;
    }
    RespChannelHandler.closeNow(channel);
    if (addresses.size() > 1) {
      connect(addresses.subList(1, addresses.size()));
    } else {
      socket.closeAsLost(String.valueOf(cause.getMessage()), cause);
    }
  }

  private void startTls(PlainWriteChannel channel) {
    if (socket.isClosed()) {
      return;
    }
    socket.handler().attach(channel);
    connecting = null;
    channel.config().setAutoRead(true);
    Tls tls = socket.secrets().current().tls();
    if (tls == null) {
      startHandshake();
      return;
    }
    step = "negotiating TLS. Does the server use TLS on this port?";
    SslHandler handler = tls.newHandler(socket.address());
    handler
        .handshakeFuture()
        .addListener(result -> {
          if (result.isSuccess()) {
            socket.executeOrAbort(this::startHandshake);
          } else {
            socket.closeAsLost(TlsFailures.describe(result.cause()), result.cause());
          }
        });
    channel.pipeline().addFirst(handler);
  }

  private void startHandshake() {
    step = "waiting for the server to answer the handshake";
    Handshake.afterConnect(
        socket,
        endpoint,
        () -> {
          if (!socket.secrets().isTrial()) {
            endpoint.clearConnectFailure();
            endpoint.rotator().onAccepted(socket.secrets().current());
          }
          socket.markReady();
        });
  }

  private static PlainWriteChannel newChannel(long connectTimeoutMillis) {
    PlainWriteChannel channel = new PlainWriteChannel();
    channel
        .config()
        .setTcpNoDelay(true)
        .setKeepAlive(true)
        // A server that rejects a connection writes first, so read only once the handler is
        // attached.
        .setAutoRead(false)
        .setConnectTimeoutMillis((int) Math.min(connectTimeoutMillis, Integer.MAX_VALUE))
        .setAllocator(Buffers.ALLOCATOR)
        .setWriteBufferWaterMark(WRITE_BUFFER);
    return channel;
  }
}
