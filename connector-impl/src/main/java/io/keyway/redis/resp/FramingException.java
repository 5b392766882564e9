package io.keyway.redis.resp;

import io.keyway.redis.RedisException.Reason;

/** The decoder can no longer tell where a reply ends, so its socket must close. */
public final class FramingException extends Exception {
  private static final long serialVersionUID = 1L;

  private final Reason reason;

  FramingException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  static FramingException malformed(String what) {
    return new FramingException(Reason.PROTOCOL, "the server sent " + what);
  }

  public Reason reason() {
    return reason;
  }
}
