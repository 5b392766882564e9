package io.keyway.redis.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyway.redis.Reply;
import java.util.ArrayList;
import java.util.List;

/** A decoder, and a record of all that it reports: replies as they are, other events as text. */
final class Decoding implements RespDecoder.Sink {
  static final RespLimits GENEROUS =
      new RespLimits(1 << 26, 1 << 26, 1 << 26, 1 << 16, 1 << 20, 64);

  final List<Object> events = new ArrayList<>();
  private final RespDecoder decoder;

  Decoding(RespLimits limits) {
    decoder = new RespDecoder(limits, this);
  }

  static List<Object> of(String wire) throws FramingException {
    return new Decoding(GENEROUS).feed(wire, wire.length()).events;
  }

  /** Feeds text whose characters stand for bytes, in pieces of the given size. */
  Decoding feed(String wire, int piece) throws FramingException {
    byte[] bytes = wire.getBytes(ISO_8859_1);
    for (int from = 0; from < bytes.length; from += piece) {
      decoder.decode(bytes, from, Math.min(bytes.length, from + piece));
    }
    return this;
  }

  @Override
  public void reply(Reply reply, long retainedBytes) {
    events.add(reply);
  }

  /** The harder way: bytes that are no text must survive it. */
  @Override
  public boolean expectsText() {
    return true;
  }

  @Override
  public void push(Reply push) {
    events.add(push);
  }

  @Override
  public void oversized(boolean push, String limit) {
    events.add(limit.replaceAll(".* exceeds (\\w+).*", "$1"));
  }

  @Override
  public void skipped(boolean push) {
    events.add(push ? "skipped push" : "skipped reply");
  }
}
