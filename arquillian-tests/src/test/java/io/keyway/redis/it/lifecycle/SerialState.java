package io.keyway.redis.it.lifecycle;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.toolkit.Toolkit;
import java.io.Serializable;

/** Injected and looked-up objects, as the fields of a passivated bean. */
public record SerialState(
    Redis redis, Toolkit toolkit, RedisConnectionFactory injected, RedisConnectionFactory lookedUp)
    implements Serializable {}
