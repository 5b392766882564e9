package io.keyway.redis.consumer;

import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.config.Settings;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What a consumer gets from the container.
 *
 * @param beanName the bean's name, for logs
 * @param settings supplies the settings of the bean's factory, and throws until that is bound
 * @param executor runs the calls to the bean, and neither blocks nor rejects
 */
public record ConsumerContext(
    String beanName, Supplier<Settings> settings, ClientRegistry clients, Executor executor) {}
