package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ScanIteratorTest {
  private final List<String> requestedCursors = new ArrayList<>();
  private final Map<String, ScanPage<String>> pages =
      new HashMap<>(
          Map.of(
              "0", new ScanPage<>("node-a:17", List.of("a", "b")),
              "node-a:17", new ScanPage<>("node-b:0", List.of()),
              "node-b:0", new ScanPage<>("0", List.of("b"))));
  private final Iterable<String> scan =
      ScanIterator.over(cursor -> {
        requestedCursors.add(cursor);
        return Optional.ofNullable(pages.get(cursor)).orElseThrow(IllegalStateException::new);
      });

  @Test
  void fetchesAPageOnlyWhenItNeedsOne() {
    Iterator<String> iterator = scan.iterator();
    assertThat(requestedCursors).isEmpty();

    assertThat(List.of(iterator.next(), iterator.next())).containsExactly("a", "b");
    assertThat(requestedCursors).containsExactly("0");
  }

  @Test
  void skipsEmptyPagesKeepsDuplicatesAndRestartsForEachIterator() {
    List<String> seen = new ArrayList<>();
    scan.forEach(seen::add);
    scan.forEach(seen::add);

    assertThat(seen).containsExactly("a", "b", "b", "a", "b", "b");
  }

  @Test
  void resumesAfterAFailureAndThenEnds() {
    ScanPage<String> last = pages.remove("node-b:0");
    Iterator<String> iterator = scan.iterator();
    iterator.next();
    iterator.next();
    assertThatThrownBy(iterator::next).isInstanceOf(IllegalStateException.class);

    pages.put("node-b:0", last);
    assertThat(iterator.next()).isEqualTo("b");
    assertThatThrownBy(iterator::next).isInstanceOf(NoSuchElementException.class);
    assertThat(requestedCursors).containsExactly("0", "node-a:17", "node-b:0", "node-b:0");
  }
}
