package io.keyway.redis.resp;

import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;

/** How large one reply may be. Each component is the setting of the same name. */
public record RespLimits(
    int maxBufferBytes,
    int maxMessageBytes,
    int maxBulkBytes,
    int maxLineBytes,
    int maxValues,
    int maxDepth) {

  public static RespLimits of(Settings settings) {
    return new RespLimits(
        settings.get(Setting.MAX_BUFFER_BYTES),
        settings.get(Setting.MAX_MESSAGE_BYTES),
        settings.get(Setting.MAX_BULK_BYTES),
        settings.get(Setting.MAX_LINE_BYTES),
        settings.get(Setting.MAX_VALUES),
        settings.get(Setting.MAX_DEPTH));
  }
}
