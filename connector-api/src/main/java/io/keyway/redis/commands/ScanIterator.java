package io.keyway.redis.commands;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fetches the pages of a scan lazily. After a failure it requests the same page again. */
final class ScanIterator<T> implements Iterator<T> {
  private final Function<String, ScanPage<T>> fetch;
  private Iterator<T> page = Collections.emptyIterator();
  private @Nullable String cursor = ScanPage.START;

  private ScanIterator(Function<String, ScanPage<T>> fetch) {
    this.fetch = fetch;
  }

  /** Each iterator starts a new scan. */
  static <T> Iterable<T> over(Function<String, ScanPage<T>> fetch) {
    return () -> new ScanIterator<>(fetch);
  }

  @Override
  public boolean hasNext() {
    while (!page.hasNext() && cursor != null) {
      ScanPage<T> next = fetch.apply(cursor);
      page = next.elements().iterator();
      cursor = next.isLast() ? null : next.cursor();
    }
    return page.hasNext();
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return page.next();
  }
}
