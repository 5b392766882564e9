package io.keyway.redis.transport;

import io.keyway.redis.Reply;

/**
 * Classifies a subscribed socket's input, on the loop. The RESP type is not sufficient: RESP2 sends
 * messages as replies, and RESP3 answers SUBSCRIBE with a push.
 */
public interface PushClassifier {
  /** Consumes an unsolicited frame. Returns false if {@code frame} is a command's reply. */
  boolean tryConsume(Reply frame);

  /** Called when a message is skipped because it exceeds {@code limit}. */
  void onOversized(String limit);
}
