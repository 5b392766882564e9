package io.keyway.redis.it.messaging;

import jakarta.ejb.Singleton;
import jakarta.resource.ConnectionFactoryDefinition;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;

/** Defines the factory of the {@link LateFactoryListenerBean}. */
@ConnectionFactoryDefinition(
    name = LateFactory.NAME,
    resourceAdapter = "redis",
    interfaceName = "io.keyway.redis.RedisConnectionFactory",
    transactionSupport = TransactionSupportLevel.NoTransaction,
    properties = "urlFromEnvironment=true")
@Singleton
public class LateFactory {
  static final String NAME = "java:global/redis/late";
}
