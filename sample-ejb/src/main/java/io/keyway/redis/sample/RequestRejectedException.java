package io.keyway.redis.sample;

import jakarta.ejb.ApplicationException;

/** A request that the shop will not carry out. The message is written for the customer. */
@ApplicationException
public class RequestRejectedException extends RuntimeException {
  /** Why the request was refused. */
  public enum Kind {
    INVALID,
    UNKNOWN_PRODUCT,
    CANNOT_SELL
  }

  private final Kind kind;

  public RequestRejectedException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** Returns the exception for an unknown product id. */
  public static RequestRejectedException unknownProduct() {
    return new RequestRejectedException(Kind.UNKNOWN_PRODUCT, "There is no such product.");
  }

  public Kind kind() {
    return kind;
  }
}
