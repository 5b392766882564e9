package io.keyway.redis.transport;

import io.keyway.redis.eventloop.IoLoop;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.net.SocketOption;
import java.time.Duration;

/**
 * A socket channel that writes its buffers one by one. {@link RespChannelHandler} has gathered them
 * already, and Netty's own gathering needs a 4 KiB thread-local, which a thread that borrows the
 * loop would make and drop on every call.
 */
final class PlainWriteChannel extends NioSocketChannel {
  private static final int KEEP_ALIVE_PROBE_COUNT = 3;

  /** Linux rejects a longer time. */
  private static final int MAX_KEEP_ALIVE_SECONDS = 32_767;

  PlainWriteChannel() {
    config().setRecvByteBufAllocator(new LoopBufferAllocator());
  }

  /**
   * Sends keep-alive probes after {@code idleTime} of silence, and fails the channel if they stay
   * unanswered for as long again. A platform without these options keeps its own times.
   */
  void setKeepAliveTimes(Duration idleTime) {
    int idleSeconds = Math.clamp(idleTime.toSeconds(), 1, MAX_KEEP_ALIVE_SECONDS);
    setExtendedOption("TCP_KEEPIDLE", idleSeconds);
    setExtendedOption("TCP_KEEPINTERVAL", Math.ceilDiv(idleSeconds, KEEP_ALIVE_PROBE_COUNT));
    setExtendedOption("TCP_KEEPCOUNT", KEEP_ALIVE_PROBE_COUNT);
  }

  /**
   * Finds the constant of {@code jdk.net.ExtendedSocketOptions} by {@code name}, because a server's
   * module system may hide that package from deployments.
   */
  @SuppressWarnings("unchecked") // The filter checks the option's type.
  private void setExtendedOption(String name, int value) {
    javaChannel().supportedOptions().stream()
        .filter(option -> option.name().equals(name) && option.type() == Integer.class)
        .forEach(option ->
            config().setOption(NioChannelOption.of((SocketOption<Integer>) option), value));
  }

  /** Netty ignores further closes after one that failed midway, as with a full heap. */
  void closeIfOpen() {
    try {
      javaChannel().close();
    } catch (IOException _) {
      // The channel counts as closed all the same.
    }
  }

  @Override
  protected void doWrite(ChannelOutboundBuffer buffers) throws Exception {
    while (!buffers.isEmpty()) {
      if (doWrite0(buffers) > 1) { // Netty's way to say that the socket takes no more.
        setOpWrite();
        return;
      }
    }
    clearOpWrite();
  }

  /** Reads into the loop's reusable buffer. */
  private final class LoopBufferAllocator extends DefaultMaxMessagesRecvByteBufAllocator {
    private static final int FALLBACK_BUFFER_BYTES = 64 * 1024;

    @Override
    @SuppressWarnings("deprecation") // Netty's interface returns its deprecated Handle.
    public Handle newHandle() {
      return new MaxMessageHandle() {
        @Override
        public int guess() {
          return FALLBACK_BUFFER_BYTES;
        }

        @Override
        public ByteBuf allocate(ByteBufAllocator allocator) {
          return ((IoLoop) eventLoop()).acquireBuffer(guess());
        }
      };
    }
  }
}
