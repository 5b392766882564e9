package io.keyway.redis.sessions.undertow;

import io.undertow.server.HttpServerExchange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.function.BooleanSupplier;
import org.xnio.Buffers;
import org.xnio.IoUtils;
import org.xnio.channels.StreamSourceChannel;
import org.xnio.conduits.AbstractStreamSinkConduit;
import org.xnio.conduits.StreamSinkConduit;

/**
 * Saves what has changed since the commit, such as the view state of a long Faces page, before the
 * client receives the end of the response. If that fails, it closes the connection.
 */
final class SavingConduit extends AbstractStreamSinkConduit<StreamSinkConduit> {
  private final HttpServerExchange exchange;
  private final BooleanSupplier saver;
  private long writtenBytes;

  /** False in the call that commits, which has just saved, and after the second save. */
  private boolean saveNeeded;

  private boolean ending;

  SavingConduit(StreamSinkConduit next, HttpServerExchange exchange, BooleanSupplier saver) {
    super(next);
    this.exchange = exchange;
    this.saver = saver;
  }

  private void prepareWrite(long length) throws IOException {
    long contentLength = exchange.getResponseContentLength();
    if (contentLength >= 0 && length >= contentLength - writtenBytes) {
      prepareEnd();
    }
    saveNeeded = !ending;
  }

  private void prepareEnd() throws IOException {
    boolean needed = saveNeeded;
    ending = true;
    saveNeeded = false;
    if (needed && !saver.getAsBoolean()) {
      IoUtils.safeClose(exchange.getConnection());
      throw new IOException("the HTTP session could not be saved");
    }
  }

  private long countBytes(long length) {
    writtenBytes += length;
    return length;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    prepareWrite(source.remaining());
    return (int) countBytes(next.write(source));
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    prepareWrite(Buffers.remaining(sources, offset, length));
    return countBytes(next.write(sources, offset, length));
  }

  @Override
  public long transferFrom(FileChannel source, long position, long count) throws IOException {
    prepareWrite(count);
    return countBytes(next.transferFrom(source, position, count));
  }

  @Override
  public long transferFrom(StreamSourceChannel source, long count, ByteBuffer buffer)
      throws IOException {
    prepareWrite(count);
    return countBytes(next.transferFrom(source, count, buffer));
  }

  @Override
  public boolean flush() throws IOException {
    prepareWrite(0);
    return next.flush();
  }

  @Override
  public int writeFinal(ByteBuffer source) throws IOException {
    prepareEnd();
    return next.writeFinal(source);
  }

  @Override
  public long writeFinal(ByteBuffer[] sources, int offset, int length) throws IOException {
    prepareEnd();
    return next.writeFinal(sources, offset, length);
  }

  @Override
  public void terminateWrites() throws IOException {
    prepareEnd();
    next.terminateWrites();
  }
}
