package io.keyway.redis.it.broadcast;

import jakarta.ejb.Singleton;
import jakarta.resource.ConnectionFactoryDefinition;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;

/** Defines a factory for another database, which has the same channels as the default one. */
@ConnectionFactoryDefinition(
    name = SecondFactory.NAME,
    resourceAdapter = "redis",
    interfaceName = "io.keyway.redis.RedisConnectionFactory",
    transactionSupport = TransactionSupportLevel.NoTransaction,
    properties = {"urlFromEnvironment=true", "database=3"})
@Singleton
public class SecondFactory {
  static final String NAME = "java:app/redis/second";
}
