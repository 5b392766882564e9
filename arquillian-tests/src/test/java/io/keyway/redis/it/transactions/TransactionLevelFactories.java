package io.keyway.redis.it.transactions;

import jakarta.ejb.Singleton;
import jakarta.resource.ConnectionFactoryDefinition;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;

/** Defines a factory at each level, and one whose pool alone asks for XA. */
@ConnectionFactoryDefinition(
    name = TransactionLevelFactories.PREFIX + "none",
    resourceAdapter = "redis",
    interfaceName = TransactionLevelFactories.TYPE,
    properties = "urlFromEnvironment=true")
@ConnectionFactoryDefinition(
    name = TransactionLevelFactories.PREFIX + "local",
    resourceAdapter = "redis",
    interfaceName = TransactionLevelFactories.TYPE,
    transactionSupport = TransactionSupportLevel.LocalTransaction,
    properties = {"urlFromEnvironment=true", "transactionLevel=local"})
@ConnectionFactoryDefinition(
    name = TransactionLevelFactories.PREFIX + "xa",
    resourceAdapter = "redis",
    interfaceName = TransactionLevelFactories.TYPE,
    transactionSupport = TransactionSupportLevel.XATransaction,
    properties = {"urlFromEnvironment=true", "transactionLevel=xa"})
@ConnectionFactoryDefinition(
    name = TransactionLevelFactories.PREFIX + "xa-pool",
    resourceAdapter = "redis",
    interfaceName = TransactionLevelFactories.TYPE,
    transactionSupport = TransactionSupportLevel.XATransaction,
    properties = "urlFromEnvironment=true")
@Singleton
public class TransactionLevelFactories {
  static final String PREFIX = "java:app/redis/";
  static final String TYPE = "io.keyway.redis.RedisConnectionFactory";
}
