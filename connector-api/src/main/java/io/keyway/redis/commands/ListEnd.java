package io.keyway.redis.commands;

/** An end of a list. */
public enum ListEnd {
  /** The head. */
  LEFT,
  /** The tail. */
  RIGHT
}
