package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** A fill, a release or an eviction, with the callbacks for its result. */
record CacheWrite(
    String key, Command<Long> command, LongConsumer onReply, Consumer<RedisException> onFailure) {}
