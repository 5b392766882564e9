package io.keyway.redis.commands;

/** The order of a result. */
public enum SortOrder {
  /** Lowest first. */
  ASC,
  /** Highest first: DESC or REV. */
  DESC
}
