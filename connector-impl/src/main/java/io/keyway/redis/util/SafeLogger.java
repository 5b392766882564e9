package io.keyway.redis.util;

import java.util.ResourceBundle;
import org.jspecify.annotations.Nullable;

/**
 * A logger that never throws, so that a failing log handler cannot interrupt the state change that
 * is being logged. The JDK skips {@code System.Logger} frames when it infers the caller.
 */
public final class SafeLogger implements System.Logger {
  private final System.Logger delegate;

  private SafeLogger(System.Logger delegate) {
    this.delegate = delegate;
  }

  /** Use this in place of {@link System#getLogger(String)}. */
  public static System.Logger getLogger(String name) {
    return new SafeLogger(System.getLogger(name));
  }

  @Override
  public String getName() {
    return delegate.getName();
  }

  @Override
  public boolean isLoggable(Level level) {
    try {
      return delegate.isLoggable(level);
    } catch (Throwable _) {
      return false;
    }
  }

  @Override
  public void log(
      Level level,
      @Nullable ResourceBundle bundle,
      @Nullable String message,
      @Nullable Throwable thrown) {
    try {
      delegate.log(level, bundle, message, thrown);
    } catch (Throwable _) {
      // There is nowhere else to report it.
    }
  }

  @Override
  public void log(
      Level level,
      @Nullable ResourceBundle bundle,
      @Nullable String format,
      Object @Nullable ... parameters) {
    try {
      delegate.log(level, bundle, format, parameters);
    } catch (Throwable _) {
      // There is nowhere else to report it.
    }
  }
}
