package io.keyway.redis.commands;

/** The unit of a bitmap range's offsets. Specifying it needs Redis 7.0 or Valkey. */
public enum BitUnit {
  /** Bytes. */
  BYTE,
  /** Bits. */
  BIT
}
