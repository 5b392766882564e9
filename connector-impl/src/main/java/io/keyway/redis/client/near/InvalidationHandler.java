package io.keyway.redis.client.near;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Reply;
import io.keyway.redis.transport.PushClassifier;
import java.util.List;
import java.util.function.Consumer;

/** Applies a server's invalidations: pushes in RESP3, and messages on a channel in RESP2. */
record InvalidationHandler(NearCacheStore store, Consumer<String> onOversized)
    implements PushClassifier {
  static final String CHANNEL = "__redis__:invalidate";

  void push(Reply push) {
    applyIfLabelled("invalidate", push.asList());
  }

  @Override
  public boolean tryConsume(Reply frame) {
    return frame.type() == Reply.Type.ARRAY && applyIfLabelled("message", frame.asList());
  }

  private boolean applyIfLabelled(String label, List<Reply> parts) {
    if (parts.isEmpty() || !label.equals(parts.getFirst().asString())) {
      return false;
    }
    Reply keys = parts.getLast();
    if (keys.type() == Reply.Type.ARRAY) {
      keys.asList().forEach(key -> store.invalidate(requireNonNull(key.asBytes())));
    } else {
      store.clear();
    }
    return true;
  }

  @Override
  public void onOversized(String limit) {
    onOversized.accept(limit);
  }
}
