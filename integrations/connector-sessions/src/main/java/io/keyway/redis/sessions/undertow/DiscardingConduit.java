package io.keyway.redis.sessions.undertow;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.xnio.IoUtils;
import org.xnio.channels.StreamSourceChannel;
import org.xnio.conduits.AbstractStreamSinkConduit;
import org.xnio.conduits.ConduitWritableByteChannel;
import org.xnio.conduits.Conduits;
import org.xnio.conduits.StreamSinkConduit;

/** Drops the body of a response that has been replaced by an error. */
final class DiscardingConduit extends AbstractStreamSinkConduit<StreamSinkConduit> {
  DiscardingConduit(StreamSinkConduit next) {
    super(next);
  }

  @Override
  public int write(ByteBuffer source) {
    int length = source.remaining();
    source.position(source.limit());
    return length;
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) {
    return Arrays.stream(sources, offset, offset + length).mapToLong(this::write).sum();
  }

  @Override
  public int writeFinal(ByteBuffer source) throws IOException {
    return Conduits.writeFinalBasic(this, source);
  }

  @Override
  public long writeFinal(ByteBuffer[] sources, int offset, int length) throws IOException {
    return Conduits.writeFinalBasic(this, sources, offset, length);
  }

  @Override
  public long transferFrom(FileChannel source, long position, long count) {
    return count;
  }

  @Override
  public long transferFrom(StreamSourceChannel source, long count, ByteBuffer buffer)
      throws IOException {
    return IoUtils.transfer(source, count, buffer, new ConduitWritableByteChannel(this));
  }
}
