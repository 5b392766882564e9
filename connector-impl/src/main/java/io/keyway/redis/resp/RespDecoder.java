package io.keyway.redis.resp;

import static io.keyway.redis.resp.FramingException.malformed;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Decodes RESP2 and RESP3 from chunks of any size. It reads each byte once and retains only the
 * reply under construction.
 *
 * <p>The input alternates between lines and, after a bulk header, a payload. {@link #pendingValues}
 * counts the values that the current message still lacks, which is all that framing needs. So a
 * message that exceeds a limit is reported immediately and skipped in constant memory, and later
 * replies still reach their callers.
 */
public final class RespDecoder {
  /** Receives each message, in order. */
  public interface Sink {
    /** A whole reply, with an estimate of the heap that it takes. */
    void reply(Reply reply, long retainedBytes);

    void push(Reply push);

    /** Whether the reply now arriving will be read as text. Only a hint: it saves a copy. */
    default boolean expectsText() {
      return false;
    }

    /** The message now arriving is past a limit. {@link #skipped} follows when it has ended. */
    void oversized(boolean push, String limit);

    void skipped(boolean push);
  }

  private enum Message {
    /** Only attributes, if anything, have arrived. */
    UNDECIDED,
    REPLY,
    PUSH
  }

  /** A {@link Reply} and the header of its array. */
  private static final int HEAP_PER_VALUE = 48;

  /** Lengths saturate here, so that sums of them cannot overflow. */
  private static final long SATURATED_LENGTH = 1L << 58;

  /** A longer value is left for its caller to make into text, which would hold up the loop. */
  private static final int MAX_EARLY_TEXT = 2 * 1024 * 1024;

  private static final String TYPE_BYTES = "+-:$*_,#(!=%~>|";
  private static final String TEXT_LINE_TYPES = "+-,(";
  private static final int CRLF = 2;
  private static final char REPLACEMENT_CHARACTER = 0xFFFD;

  private final RespLimits limits;
  private final Sink sink;
  private final ReplyAssembler assembler = new ReplyAssembler();
  private final ByteAccumulator partial = new ByteAccumulator();

  private Message message = Message.UNDECIDED;
  private long pendingValues = 1;
  private long messageBytes;
  private long valueCount;
  private boolean skipping;

  /** The type byte of a line that has begun in an earlier piece, or 0. */
  private byte lineType;

  /** Whether the current line starts the message's own value, not an element or attribute. */
  private boolean outermost;

  private boolean skippingLine;
  private Reply.Type payloadType = Reply.Type.BULK_STRING;
  private long payloadLength;

  /** What is left of the payload and of the CRLF after it; 0 while reading lines. */
  private long payloadRemaining;

  public RespDecoder(RespLimits limits, Sink sink) {
    this.limits = limits;
    this.sink = sink;
  }

  /** Consumes all the given bytes. After an exception the decoder is of no further use. */
  public void decode(byte[] in, int from, int to) throws FramingException {
    while (from < to) {
      from = payloadRemaining > 0 ? readPayload(in, from, to) : readLine(in, from, to);
    }
  }

  private int readLine(byte[] in, int from, int to) throws FramingException {
    byte type = lineType != 0 ? lineType : beginLine(in[from]);
    int end = from;
    while (end < to && in[end] != '\n') {
      end++;
    }
    boolean complete = end < to;
    end += complete ? 1 : 0;
    lineType = complete ? 0 : type;

    if (!skippingLine) {
      checkLine(type, (long) partial.size() + end - from);
    }
    if (skippingLine) {
      if (complete) {
        skippingLine = false;
        addValue(Reply.ofNull());
      }
    } else if (complete && partial.size() == 0) {
      parseLine(in, from, end);
    } else {
      partial.append(in, from, end - from, limits.maxLineBytes());
      if (complete) {
        byte[] line = partial.take();
        parseLine(line, 0, line.length);
      }
    }
    return end;
  }

  private byte beginLine(byte type) throws FramingException {
    if (type != '$' && TYPE_BYTES.indexOf(type) < 0) {
      throw malformed("the byte 0x%02x where a reply should start".formatted(type));
    }
    outermost = message == Message.UNDECIDED && type != '|' && assembler.depth() == 0;
    if (outermost) {
      message = type == '>' ? Message.PUSH : Message.REPLY;
    }
    return type;
  }

  private void checkLine(byte type, long length) throws FramingException {
    String limit;
    if (length > limits.maxLineBytes()) {
      limit = describeLimit("a line", "maxLineBytes", limits.maxLineBytes());
    } else if (length > limits.maxBufferBytes()) {
      limit = describeLimit("a line", "maxBufferBytes", limits.maxBufferBytes());
    } else {
      return;
    }
    if (TEXT_LINE_TYPES.indexOf(type) < 0) {
      throw new FramingException(Reason.LIMIT_EXCEEDED, limit);
    }
    skip(limit);
    partial.clear();
    skippingLine = true;
  }

  /** Acts on a whole line, from its type byte to its CRLF. */
  private void parseLine(byte[] line, int start, int end) throws FramingException {
    int from = start + 1;
    int to = end - CRLF;
    if (to < from || line[to] != '\r') {
      throw malformed("a line that does not end in CRLF");
    }
    countBytes(end - start);
    switch (line[start]) {
      case '$' -> beginPayload(Reply.Type.BULK_STRING, parseLength(line, from, to));
      case '=' -> beginPayload(Reply.Type.VERBATIM_STRING, parseLength(line, from, to));
      case '!' -> beginPayload(Reply.Type.BULK_ERROR, parseLength(line, from, to));
      case '+' -> addValue(Reply.of(Reply.Type.SIMPLE_STRING, Arrays.copyOfRange(line, from, to)));
      case '-' -> addValue(Reply.of(Reply.Type.SIMPLE_ERROR, Arrays.copyOfRange(line, from, to)));
      case ',' -> addValue(Reply.of(Reply.Type.DOUBLE, Arrays.copyOfRange(line, from, to)));
      case '(' -> addValue(Reply.of(Reply.Type.BIG_NUMBER, Arrays.copyOfRange(line, from, to)));
      case ':' -> addValue(Reply.of(parseInteger(line, from, to)));
      case '#' -> addValue(Reply.of(parseBoolean(line, from, to)));
      case '_' -> addValue(Reply.ofNull());
      case '*' -> beginAggregate(Reply.Type.ARRAY, parseLength(line, from, to));
      case '~' -> beginAggregate(Reply.Type.SET, parseLength(line, from, to));
      case '>' -> beginAggregate(Reply.Type.PUSH, parseLength(line, from, to));
      case '%' -> beginAggregate(Reply.Type.MAP, 2 * parseLength(line, from, to));
      default -> beginAttributes(2 * parseLength(line, from, to));
    }
  }

  private void beginPayload(Reply.Type type, long length) throws FramingException {
    if (length < 0) {
      addValue(Reply.ofNull());
      return;
    }
    if (length > limits.maxBulkBytes()) {
      skip(describeLimit("a value of " + length + " bytes", "maxBulkBytes", limits.maxBulkBytes()));
    } else if (length > limits.maxBufferBytes()) {
      skip(
          describeLimit(
              "a value of " + length + " bytes", "maxBufferBytes", limits.maxBufferBytes()));
    }
    countBytes(length + CRLF);
    payloadType = type;
    payloadLength = length;
    payloadRemaining = length + CRLF;
  }

  private int readPayload(byte[] in, int from, int to) throws FramingException {
    int count = (int) Math.min(to - from, Math.max(0, payloadRemaining - CRLF));
    Reply text =
        count == payloadLength && to - from >= payloadRemaining && shouldDecodeText()
            ? toLosslessReply(new String(in, from, count, UTF_8))
            : null;
    if (count > 0 && !skipping && text == null) {
      if (partial.size() == 0 && shouldDecodeText()) {
        partial.beginText();
      }
      partial.append(in, from, count, (int) payloadLength);
    }

    from += count;
    payloadRemaining -= count;
    for (; from < to && payloadRemaining > 0; from++) {
      if (in[from] != (payloadRemaining-- == CRLF ? '\r' : '\n')) {
        throw malformed("a value that is longer than announced");
      }
    }
    if (payloadRemaining == 0) {
      addValue(text != null ? text : skipping ? Reply.ofNull() : takePayload());
    }
    return from;
  }

  private boolean shouldDecodeText() {
    return !skipping
        && payloadType == Reply.Type.BULK_STRING
        && payloadLength <= MAX_EARLY_TEXT
        && sink.expectsText();
  }

  /** Returns the text as a reply, unless its bytes may not have been UTF-8. */
  private static @Nullable Reply toLosslessReply(String text) {
    return text.indexOf(REPLACEMENT_CHARACTER) < 0 ? Reply.of(text) : null;
  }

  private Reply takePayload() throws FramingException {
    Reply text = shouldDecodeText() ? toLosslessReply(partial.text()) : null;
    if (text != null) {
      partial.endText();
      return text;
    }

    try {
      return Reply.of(payloadType, partial.take());
    } catch (IllegalArgumentException e) {
      throw malformed("a verbatim string without a format");
    }
  }

  private void beginAggregate(Reply.Type type, long size) throws FramingException {
    if (size < 0) {
      addValue(Reply.ofNull());
      return;
    }
    // A push nested in a reply does not count as one of its pending values.
    boolean extra = type == Reply.Type.PUSH && !outermost;
    addExpectedValues(size);
    pendingValues -= extra ? 0 : 1;
    deliver(skipping ? null : assembler.begin(type, (int) size));
  }

  private void beginAttributes(long size) throws FramingException {
    if (size < 0) {
      throw malformed("attributes of negative size");
    }
    addExpectedValues(size);
    if (!skipping) {
      assembler.beginAttributes((int) size);
    }
  }

  private void addExpectedValues(long size) throws FramingException {
    pendingValues = Math.min(SATURATED_LENGTH, pendingValues + size);
    valueCount = Math.min(SATURATED_LENGTH, valueCount + size);
    if (valueCount > limits.maxValues()) {
      skip(describeLimit("a reply of " + valueCount + " values", "maxValues", limits.maxValues()));
    } else if (assembler.depth() >= limits.maxDepth()) {
      skip(describeLimit("the nesting of a reply", "maxDepth", limits.maxDepth()));
    }
  }

  private void countBytes(long bytes) throws FramingException {
    messageBytes = Math.min(SATURATED_LENGTH, messageBytes + bytes);
    if (messageBytes > limits.maxMessageBytes() && !skipping) {
      skip(describeLimit("a reply", "maxMessageBytes", limits.maxMessageBytes()));
    }
  }

  private void addValue(Reply value) {
    pendingValues--;
    deliver(skipping ? null : assembler.add(value));
  }

  private void deliver(@Nullable Reply finished) {
    if (finished != null && finished.type() == Reply.Type.PUSH) {
      sink.push(finished);
    } else if (finished != null) {
      sink.reply(finished, messageBytes + HEAP_PER_VALUE * (valueCount + 1));
    } else if (skipping && pendingValues == 0) {
      sink.skipped(message == Message.PUSH);
    }
    if (pendingValues == 0) {
      message = Message.UNDECIDED;
      pendingValues = 1;
      messageBytes = 0;
      valueCount = 0;
      skipping = false;
    }
  }

  private void skip(String limit) throws FramingException {
    if (skipping) {
      return;
    }
    if (message == Message.UNDECIDED) {
      // Inside leading attributes there is no telling whose call this is, if anyone's.
      throw new FramingException(Reason.LIMIT_EXCEEDED, limit);
    }
    skipping = true;
    assembler.clear();
    sink.oversized(message == Message.PUSH, limit);
  }

  private static String describeLimit(String what, String setting, int value) {
    return what + " exceeds " + setting + " (" + value + ")";
  }

  /** Reads a length, or the -1 that stands for null in RESP2. */
  private static long parseLength(byte[] line, int from, int to) throws FramingException {
    long length = parseInteger(line, from, to);
    if (length < -1) {
      throw malformed("a negative length");
    }
    return Math.min(length, SATURATED_LENGTH);
  }

  private static long parseInteger(byte[] line, int from, int to) throws FramingException {
    // Up to 18 plain digits cannot overflow, and they are nearly all that a server sends.
    long number = 0;
    int index = from;
    for (; index < to && line[index] >= '0' && line[index] <= '9'; index++) {
      number = number * 10 + (line[index] - '0');
    }
    if (index == to && to > from && to - from <= 18) {
      return number;
    }
    try {
      return Long.parseLong(new String(line, from, to - from, US_ASCII));
    } catch (NumberFormatException e) {
      throw malformed("something other than a 64-bit integer where one belongs");
    }
  }

  private static boolean parseBoolean(byte[] line, int from, int to) throws FramingException {
    if (to - from != 1 || (line[from] != 't' && line[from] != 'f')) {
      throw malformed("a boolean that is neither t nor f");
    }
    return line[from] == 't';
  }
}
