package io.keyway.redis.client;

import io.keyway.redis.Codecs;
import io.keyway.redis.commands.AsyncCommands;

/** The asynchronous commands with the default codecs, which leaves one method to implement. */
@FunctionalInterface
interface StringCodecAsyncCommands extends AsyncCommands<String, String> {
  @Override
  default Codecs<String, String> codecs() {
    return Codecs.STRINGS;
  }
}
