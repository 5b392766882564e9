package io.keyway.redis.commands;

/** Which bits are set when bitmaps are combined. For NOT there is {@code bitopNot}. */
public enum BitOp {
  /** Those set in all. */
  AND,
  /** Those set in any. */
  OR,
  /** Those set in an odd number. */
  XOR,
  /** Those set in the first and no other. Needs Redis 8.2; not in Valkey. */
  DIFF,
  /** Those set in another but not in the first. Needs Redis 8.2; not in Valkey. */
  DIFF1,
  /** Those set in the first and another. Needs Redis 8.2; not in Valkey. */
  ANDOR,
  /** Those set in exactly one. Needs Redis 8.2; not in Valkey. */
  ONE
}
