package io.keyway.redis.resp;

import io.keyway.redis.Reply;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Nests a flat sequence of values and aggregate headers into replies, without recursion. */
final class ReplyAssembler {
  private static final int MAX_INITIAL_CAPACITY = 256;

  /** An aggregate that still lacks elements. With no type it is a set of attributes. */
  private record OpenAggregate(
      Reply.@Nullable Type type,
      int size,
      List<Reply> elements,
      @Nullable List<Reply> attributes) {}

  private final ArrayDeque<OpenAggregate> open = new ArrayDeque<>();

  /** Attributes that wait for the value they belong to. */
  private @Nullable List<Reply> attributes;

  int depth() {
    return open.size();
  }

  /** Adds a value. Returns the reply or push that it completes, if any. */
  @Nullable Reply add(Reply value) {
    Reply finished = attributes == null ? value : value.withAttributes(attributes);
    attributes = null;
    // Redis 6 can put a push in the middle of an array. It is no element there either.
    while (!open.isEmpty() && finished.type() != Reply.Type.PUSH) {
      OpenAggregate parent = open.getLast();
      parent.elements.add(finished);
      if (parent.elements.size() < parent.size) {
        return null;
      }
      open.removeLast();
      if (parent.type == null) {
        attributes = parent.elements;
        return null;
      }
      finished = Reply.of(parent.type, parent.elements);
      if (parent.attributes != null) {
        finished = finished.withAttributes(parent.attributes);
      }
    }
    return finished;
  }

  /** Starts an aggregate. Returns the reply or push that it completes by being empty, if any. */
  @Nullable Reply begin(Reply.Type type, int size) {
    if (size == 0) {
      return add(Reply.of(type, List.of()));
    }
    List<Reply> elements = new ArrayList<>(Math.min(size, MAX_INITIAL_CAPACITY));
    open.addLast(new OpenAggregate(type, size, elements, attributes));
    attributes = null;
    return null;
  }

  /** Starts attributes for the next value, after any that it already has. */
  void beginAttributes(int size) {
    if (size > 0) {
      List<Reply> elements = attributes == null ? new ArrayList<>() : attributes;
      open.addLast(new OpenAggregate(null, elements.size() + size, elements, null));
      attributes = null;
    }
  }

  void clear() {
    open.clear();
    attributes = null;
  }
}
