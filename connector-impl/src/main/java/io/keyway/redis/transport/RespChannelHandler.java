package io.keyway.redis.transport;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.eventloop.IoLoop;
import io.keyway.redis.resp.FramingException;
import io.keyway.redis.resp.LargeReplyPredictor;
import io.keyway.redis.resp.RespDecoder;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.resp.ScanCursorCodec;
import io.keyway.redis.transport.Request.CursorMode;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.LatencyWindow;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Writes one channel's requests in order, and matches each reply to the oldest request in flight.
 * All methods run on the loop.
 */
final class RespChannelHandler extends ChannelInboundHandlerAdapter implements RespDecoder.Sink {

  /** After this many bytes a long write is requeued, so that other sockets are served. */
  private static final int MAX_BYTES_PER_FLUSH = 128 * 1024;

  /**
   * A pipeline of this many commands ends a write, so that the server can start on it. Merged with
   * the next ones, they would all come back at once, and client and server would take turns.
   */
  private static final int FLUSH_THRESHOLD_COMMANDS = 16;

  private final RedisSocket socket;
  private final IoLoop loop;
  private final SocketActivity activity;
  private final LatencyRecorder latencyRecorder;
  private final LatencyWindow latencies;
  private final LargeReplyPredictor largeReplyPredictor;
  private final RespDecoder decoder;
  private final RespEncoder encoder = new RespEncoder();
  private final ArrayDeque<Request> unsent = new ArrayDeque<>();
  private final ArrayDeque<Request> inFlight = new ArrayDeque<>();
  private @Nullable PlainWriteChannel channel;
  private @Nullable PushClassifier pushClassifier;

  /** Set only on a lease, so that other calls pay nothing for it. */
  private @Nullable Reauthenticator replyObserver;

  /** The INFO that precedes this socket's first scan, if the reply limits allow one. */
  private @Nullable Request serverInfoRequest;

  private final ScanCursorCodec cursorCodec;

  /** The request whose commands are going to the encoder, and how many of them have. */
  private @Nullable Request encodingRequest;

  private int encodedCommandCount;

  private long minRoundTripNanos = Long.MAX_VALUE;

  RespChannelHandler(RedisSocket socket, IoLoop loop, SocketActivity activity, Endpoint endpoint) {
    this.socket = socket;
    this.loop = loop;
    this.activity = activity;
    this.largeReplyPredictor = endpoint.largeReplyPredictor();
    this.latencyRecorder = endpoint.latencyRecorder();
    this.latencies = latencyRecorder.windowOf(loop);
    this.cursorCodec = new ScanCursorCodec(this::getServerInfo, socket::address);
    this.decoder = new RespDecoder(endpoint.limits(), this);
  }

  boolean isIdle() {
    return unsent.isEmpty() && inFlight.isEmpty();
  }

  Collection<Request> inFlight() {
    return inFlight;
  }

  void attach(PlainWriteChannel connected) {
    channel = connected;
    connected.pipeline().addLast(this);
  }

  void setPushClassifier(PushClassifier classifier) {
    pushClassifier = classifier;
  }

  boolean isSubscribed() {
    return pushClassifier != null;
  }

  void setReplyObserver(Reauthenticator reauthenticator) {
    replyObserver = reauthenticator;
  }

  // Writing

  void add(Request request) {
    if (request.cursorMode() == CursorMode.VERIFY) {
      requestServerInfo();
    }
    unsent.add(request);
  }

  /** INFO is sent once, and again only if the server was busy with a script. */
  private void requestServerInfo() {
    Reply info = getServerInfo();
    if ((serverInfoRequest == null || (info != null && info.isError("BUSY")))
        && socket.mayRequestInfo()) {
      serverInfoRequest =
          Request.async(Handshake.INFO_SERVER, Deadline.after(Deadline.FOREVER), _ -> {});
      unsent.add(serverInfoRequest);
    }
  }

  private @Nullable Reply getServerInfo() {
    return serverInfoRequest == null ? null : serverInfoRequest.reply(0);
  }

  void removeAbandoned() {
    unsent.removeIf(Request::isDone);
  }

  /** Writes as much as the channel takes. What it does not take yet can still be withdrawn. */
  void flush() {
    assert loop.inEventLoop();
    PlainWriteChannel out = channel;
    if (out == null) {
      return;
    }
    int remainingBytes = MAX_BYTES_PER_FLUSH;
    while (out.isWritable() && !socket.isClosed()) {
      if (remainingBytes < RespEncoder.MIN_ROOM) {
        socket.scheduleFlush();
        return;
      }
      int length = encode(loop.scratch, remainingBytes);
      remainingBytes -= length;
      if (length == 0) {
        return;
      }
      ByteBuf bytes = loop.acquireBuffer(length).writeBytes(loop.scratch, 0, length);
      var _ = out.writeAndFlush(bytes, out.voidPromise());
    }
  }

  private int encode(byte[] buffer, int end) {
    long nowNanos = unsent.isEmpty() ? 0 : System.nanoTime();
    int length = 0;
    while (length <= end - RespEncoder.MIN_ROOM && (!encoder.isDone() || beginNext(nowNanos))) {
      length = encoder.encode(buffer, length, end);
      if (encoder.isDone()
          && encodingRequest != null
          && encodedCommandCount == encodingRequest.size()
          && encodedCommandCount >= FLUSH_THRESHOLD_COMMANDS) {
        break;
      }
    }
    return length;
  }

  private boolean beginNext(long nowNanos) {
    if (encodingRequest != null && encodedCommandCount < encodingRequest.size()) {
      beginCommand(encodingRequest, encodedCommandCount++);
      return true;
    }
    encodingRequest = null;
    for (Request request; (request = unsent.peek()) != null && mayFollow(request); ) {
      unsent.remove();
      if (request.markSent(nowNanos)) {
        if (inFlight.isEmpty()) {
          // Measure from submission, so a timeout with no bytes read marks the socket unhealthy.
          long submittedAtNanos = request.deadline().start();
          long lastReadNanos = activity.lastReadNanos();
          activity.setOldestInFlight(
              request, submittedAtNanos - lastReadNanos > 0 ? submittedAtNanos : lastReadNanos);
        }
        loop.addInFlight(1);
        inFlight.add(request);
        encodingRequest = request;
        encodedCommandCount = 1;
        beginCommand(request, 0);
        return true;
      }
    }
    return false;
  }

  private void beginCommand(Request request, int index) {
    Command<?> command = request.command(index);
    encoder.begin(
        request.cursorMode() == CursorMode.NONE ? command : ScanCursorCodec.removeTag(command));
  }

  private boolean mayFollow(Request request) {
    return !request.requiresIdleSocket() || inFlight.isEmpty();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (context.channel().isWritable()) {
      socket.scheduleFlush();
    }
  }

  // Reading

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) throws FramingException {
    ByteBuf bytes = (ByteBuf) message;
    Request oldest = inFlight.peek();
    long nowNanos = System.nanoTime();
    activity.recordRead(nowNanos);
    try {
      while (bytes.isReadable() && !socket.isClosed()) {
        int length = Math.min(bytes.readableBytes(), loop.scratch.length);
        bytes.readBytes(loop.scratch, 0, length);
        decoder.decode(loop.scratch, 0, length);
      }
    } catch (RuntimeException | Error e) {
      socket.abort(e); // The decoder has lost input, which may include an invalidation.
    } finally {
      bytes.release();
    }
    if (oldest != null) {
      minRoundTripNanos = Math.min(minRoundTripNanos, nowNanos - oldest.sentAtNanos());
      loop.recordRoundTrip(minRoundTripNanos);
    }
    activity.setOldestInFlight(inFlight.peek(), nowNanos);
    if (inFlight.isEmpty()) {
      socket.onDrained();
    }
  }

  @Override
  public void reply(Reply reply, long retainedBytes) {
    if (pushClassifier != null && pushClassifier.tryConsume(reply)) {
      return;
    }
    Request request = inFlight.peek();
    if (request == null) {
      socket.onUnsolicitedReply(reply);
      return;
    }
    if (reply.isError()) {
      socket.onError(reply);
    }
    if (replyObserver != null) {
      replyObserver.observeReply(request.awaitedCommand(), reply);
    }
    if (request.size() == 1) {
      largeReplyPredictor.recordReply(request.command(0), retainedBytes > Request.BULK_BYTES);
    }
    Reply result =
        request.cursorMode() == CursorMode.VERIFY
            ? cursorCodec.tagReply(request.awaitedCommand(), reply)
            : reply;
    if (!request.storeNextReply(result, retainedBytes)) {
      request.abandon(BatchRequest.REPLIES_TOO_LARGE);
    }
    advance(request);
  }

  @Override
  public boolean expectsText() {
    Request request = inFlight.peek();
    return request != null && request.awaitedCommand().expectsText();
  }

  @Override
  public void push(Reply push) {
    if (pushClassifier == null) {
      socket.onPush(push);
    } else {
      reply(push, 0);
    }
  }

  @Override
  public void oversized(boolean push, String limit) {
    if (pushClassifier != null) {
      pushClassifier.onOversized(limit);
      return;
    }
    Request request = inFlight.peek();
    socket.onOversized(push || request == null, limit);
    if (!push && request != null) {
      request.abandon(limitExceeded(request, limit));
    }
  }

  @Override
  public void skipped(boolean push) {
    Request request = inFlight.peek();
    if (!push && request != null && pushClassifier == null) {
      advance(request);
    }
  }

  private void advance(Request request) {
    if (request.advance()) {
      loop.completeAfterIteration(request); // First, because it may fail to allocate.
      inFlight.poll();
      loop.addInFlight(-1);
      request.releaseCapacity();
      recordLatency(request, activity.lastReadNanos());
    }
  }

  private void recordLatency(Request answered, long nowNanos) {
    if (answered.blocksServer()) {
      activity.recordUnblocked();
    } else if (answered.isOwnedBy(socket)) { // The steps of a handshake are not.
      long latencyNanos = nowNanos - answered.latencyStartNanos();
      latencies.record(latencyNanos, nowNanos);
      if (latencyRecorder.isSlow(latencyNanos)) {
        latencyRecorder.recordSlowCall(answered, socket.address(), nowNanos);
      }
    }
  }

  private Failure limitExceeded(Request request, String limit) {
    return new Failure(Reason.LIMIT_EXCEEDED, request + " on " + socket.address() + ": " + limit);
  }

  // Ending

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    try {
      closeAfterFailure(cause);
    } catch (Throwable e) {
      socket.abort(e);
    }
  }

  private void closeAfterFailure(Throwable cause) {
    if (!(cause instanceof FramingException framing)) {
      socket.onChannelFailure(cause);
      return;
    }
    // Only the oldest request gets the framing error. The others fail with a lost connection.
    Request request = inFlight.peek();
    socket.closeAsLost(String.valueOf(framing.getMessage()), framing);
    if (request != null) {
      String message = request + " on " + socket.address() + ": " + framing.getMessage();
      request.fail(new Failure(framing.reason(), message));
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    try {
      socket.onChannelFailure(null);
    } catch (Throwable e) {
      socket.abort(e);
    }
  }

  /** Closes the channel and fails the requests. If it throws, a second call does the rest. */
  void close(Failure failure) {
    if (channel != null) {
      closeNow(channel);
    }
    encoder.begin(null);

    encodingRequest = null;
    for (Request request; (request = inFlight.peek()) != null; inFlight.poll()) {
      request.releaseCapacity();
      request.fail(failure);
      loop.addInFlight(-1);
    }
    failAll(unsent, failure);
  }

  /** Removes each request only after it has failed, since that allocates. */
  static void failAll(Queue<Request> requests, Failure failure) {
    for (Request request; (request = requests.peek()) != null; requests.poll()) {
      request.fail(failure);
    }
  }

  /** Closes below any TLS handler, whose close_notify could wait for an unreachable peer. */
  static void closeNow(PlainWriteChannel channel) {
    ChannelHandlerContext first = channel.pipeline().firstContext();
    var _ = first == null ? channel.close() : first.close();
    channel.closeIfOpen();
  }
}
