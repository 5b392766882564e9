package io.keyway.redis.client;

import io.keyway.redis.Codecs;
import io.keyway.redis.commands.QueuedCommands;

/** The queued commands with the default codecs, which leaves one method to implement. */
@FunctionalInterface
interface StringCodecQueuedCommands extends QueuedCommands<String, String> {
  @Override
  default Codecs<String, String> codecs() {
    return Codecs.STRINGS;
  }
}
