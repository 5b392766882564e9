package io.keyway.redis.jca.outbound;

import static io.keyway.redis.RedisException.Reason.CLOSED;

import io.keyway.redis.Diagnostics;
import io.keyway.redis.RedisException;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.jca.monitor.FactoryAttributes;
import io.keyway.redis.jca.monitor.FactoryMBeans;
import io.keyway.redis.jca.tx.TransactionParticipant;
import io.keyway.redis.spi.ApplicationLifecycle;
import io.keyway.redis.util.SafeLogger;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import jakarta.resource.spi.TransactionSupport;
import jakarta.resource.spi.ValidatingManagedConnectionFactory;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.PrintWriter;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.security.auth.Subject;
import org.jboss.jca.core.spi.statistics.Statistics;
import org.jboss.jca.core.spi.statistics.StatisticsPlugin;
import org.jspecify.annotations.Nullable;

/** Creates, matches and validates the managed connections of one configured factory. */
@SuppressWarnings("rawtypes") // The Connectors SPI declares raw sets.
public final class RedisManagedConnectionFactory extends FactoryProperties
    implements ManagedConnectionFactory,
        ResourceAdapterAssociation,
        Statistics,
        TransactionSupport,
        ValidatingManagedConnectionFactory {
  private static final long serialVersionUID = 1L;
  private static final System.Logger LOG =
      SafeLogger.getLogger(RedisManagedConnectionFactory.class.getName());

  private transient Set<RedisManagedConnection> liveConnections = ConcurrentHashMap.newKeySet();
  private transient ApplicationTracker applications = new ApplicationTracker(liveConnections);
  private transient DiagnosticsAggregator aggregator = new DiagnosticsAggregator();
  private transient HealthChecks health = new HealthChecks();
  private transient volatile @Nullable ContainerConnectionFactory connectionFactory;
  private transient volatile @Nullable OutboundAdapter adapter;
  private transient volatile @Nullable PrintWriter logWriter;

  /** Called by the container. */
  public RedisManagedConnectionFactory() {}

  /**
   * Checks the settings, so that bad ones fail the deployment. Having no URL yet does not:
   * WildFly's default factory is deployed with the archive, even if it is unused.
   */
  @Override
  public Object createConnectionFactory(ConnectionManager manager) throws ResourceException {
    if (hasServerAddress()) {
      try {
        restoreCommitQueue(settings());
      } catch (RedisException e) {
        throw ExceptionTranslator.toResourceException(e);
      }
    } else {
      LOG.log(Level.INFO, NO_URL_MESSAGE);
    }
    ContainerConnectionFactory created = new ContainerConnectionFactory(this, manager);
    connectionFactory = created;
    FactoryRegistry.register(created);
    registerMBeanIfNamed();
    return created;
  }

  private void restoreCommitQueue(Settings settings) {
    OutboundAdapter owner = adapter;
    if (owner != null && owner.isRunning()) {
      owner.transactions().restoreCommitQueue(settings, aggregator.failedCommits);
    }
  }

  /**
   * Lowers the XA of ra.xml to {@code transactionLevel}. A pool without a configured level has the
   * level of ra.xml, so only the factory can make NoTransaction the default.
   */
  @Override
  public TransactionSupportLevel getTransactionSupport() {
    try {
      return switch (settings().get(Setting.TRANSACTION_LEVEL)) {
        case NONE -> TransactionSupportLevel.NoTransaction;
        case LOCAL -> TransactionSupportLevel.LocalTransaction;
        case XA -> TransactionSupportLevel.XATransaction;
      };
    } catch (RedisException _) { // createConnectionFactory reports invalid settings.
      return TransactionSupportLevel.NoTransaction;
    }
  }

  TransactionParticipant newParticipant(Client client, Login login) {
    return new TransactionParticipant(
        adapter().transactions(),
        client.settings(),
        aggregator.failedCommits,
        () -> borrowAndReturn(login),
        this::isUnused);
  }

  private boolean isUnused() {
    return findFirstUseMarker().filter(FirstUseMarker::isUnused).isPresent();
  }

  void recordUse() {
    findFirstUseMarker().ifPresent(FirstUseMarker::recordUse);
  }

  private void borrowAndReturn(Login login) {
    ContainerConnectionFactory pool = connectionFactory;
    if (pool != null) {
      pool.borrow(login, _ -> {}).close();
    }
  }

  /** Returns whether the thread's transaction can no longer commit. */
  boolean isTransactionDoomed() {
    return adapter().transactions().isDoomed();
  }

  @Override
  public Object createConnectionFactory() throws ResourceException {
    throw new NotSupportedException("without a container, use RedisClient.create(url)");
  }

  @Override
  public ManagedConnection createManagedConnection(
      @Nullable Subject subject, @Nullable ConnectionRequestInfo request) throws ResourceException {
    Login login = Login.resolve(this, subject, request);
    try {
      if (request == null && Login.isRecoverySubject(subject) && isUnused()) {
        return new RedisManagedConnection(this, login, clients());
      }
      recordUse();
      registerMBeanOnUse();
      RedisManagedConnection connection = new RedisManagedConnection(this, login, clients());
      aggregator.add(connection.client()); // Before the check, whose timeout counts too.
      try {
        health.verify(connection.client());
      } catch (RuntimeException e) {
        connection.destroy();
        throw e;
      }
      connection.participant().onLoginVerified();
      liveConnections.add(connection);
      return connection;
    } catch (RedisException e) {
      throw ExceptionTranslator.toResourceException(e);
    }
  }

  void onConnectionDestroyed(RedisManagedConnection destroyed) {
    liveConnections.remove(destroyed);
    if (liveConnections.stream().noneMatch(other -> other.client() == destroyed.client())) {
      health.removeResult(destroyed.client());
    }
  }

  /**
   * An application's request is always a {@link Login}. Any other is the server's connection test,
   * which a pooled connection passes only if Redis answers now. Without a match the server creates
   * a connection, and reports why that fails.
   */
  @Override
  public @Nullable ManagedConnection matchManagedConnections(
      Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo request) {
    Login login = Login.resolve(this, subject, request);
    for (Object candidate : candidates) {
      if (candidate instanceof RedisManagedConnection managed && managed.matches(this, login)) {
        return request instanceof Login || health.isHealthyNow(managed.client()) ? managed : null;
      }
    }
    return null;
  }

  @Override
  public Set<ManagedConnection> getInvalidConnections(Set connections) {
    Set<ManagedConnection> invalid = new HashSet<>();
    for (Object connection : connections) {
      if (connection instanceof RedisManagedConnection managed
          && !(managed.isUsable() && health.isHealthy(managed.client()))) {
        invalid.add(managed);
      }
    }
    return invalid;
  }

  @Nullable ApplicationLifecycle trackCaller() {
    return applications.trackCaller(clients());
  }

  HealthChecks health() {
    return health;
  }

  /**
   * Throws if the adapter is stopped or the settings are invalid, without calling the container,
   * which would log every failure.
   */
  void requireReady() {
    clients();
    settings();
  }

  ClientRegistry clients() {
    return adapter().clients();
  }

  private OutboundAdapter adapter() {
    OutboundAdapter owner = adapter;
    if (owner == null) {
      throw new RedisException(CLOSED, false, "the factory belongs to no resource adapter");
    }
    return owner;
  }

  Diagnostics diagnostics() {
    return aggregator.sum();
  }

  /** Called by WildFly once the factory is bound, and so has its name. */
  @Override
  public StatisticsPlugin getStatistics() {
    registerMBeanIfNamed();
    return createAttributes().asStatistics(this::testConnection);
  }

  private String testConnection() {
    ContainerConnectionFactory pool = connectionFactory;
    return pool == null ? "Failed: the factory is not active" : pool.testConnection();
  }

  /** A factory whose name the server does not expose gets its MBean when it is first used. */
  private void registerMBeanIfNamed() {
    OutboundAdapter owner = adapter;
    if (owner != null && owner.isRunning() && hasServerAddress() && jndiName().isPresent()) {
      owner.mbeans().register(this, createAttributes());
    }
  }

  private void registerMBeanOnUse() {
    // A console's connection test may use a factory of its own, which no application can reach.
    if (connectionFactory != null) {
      FactoryMBeans mbeans = adapter().mbeans();
      mbeans.register(this, createAttributes());
      mbeans.startSweeping();
    }
  }

  private Optional<String> jndiName() {
    return Optional.ofNullable(connectionFactory).flatMap(ContainerConnectionFactory::jndiName);
  }

  private FactoryAttributes createAttributes() {
    Optional<Settings> settings = findSettings();
    return new FactoryAttributes(
        jndiName().or(() -> settings.map(FactoryName::buildFallback)).orElse(""),
        settings.map(FactoryName::formatServers).orElse(""),
        aggregator::sum);
  }

  Optional<Settings> findSettings() {
    return hasServerAddress() ? Optional.of(settings()) : Optional.empty();
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) throws ResourceException {
    if (!(adapter instanceof OutboundAdapter managed)) {
      throw new ResourceException("not the adapter of this redis.rar: " + adapter);
    }
    this.adapter = managed;
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof RedisManagedConnectionFactory factory
            && properties().equals(factory.properties()));
  }

  @Override
  public int hashCode() {
    return properties().hashCode();
  }

  /** Names the properties that are set. Their values may be secret, or a secret misplaced. */
  @Override
  public String toString() {
    return "RedisManagedConnectionFactory" + properties().keySet();
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    health = new HealthChecks();
    liveConnections = ConcurrentHashMap.newKeySet();
    applications = new ApplicationTracker(liveConnections);
    aggregator = new DiagnosticsAggregator();
  }
}
