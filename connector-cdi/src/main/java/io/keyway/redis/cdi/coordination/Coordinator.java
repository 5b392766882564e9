package io.keyway.redis.cdi.coordination;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.interceptor.InvocationContext;
import java.lang.System.Logger.Level;
import java.lang.annotation.Annotation;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/** One application's locks, jobs and factories. A timer can need them before the startup event. */
@ApplicationScoped
class Coordinator {
  private static final System.Logger LOG = System.getLogger(Coordinator.class.getName());
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[,=:\"*?\\n]");

  /** The locks that this thread holds through {@code Locked}, each as a factory and a name. */
  private static final ScopedValue<List<List<String>>> HELD_LOCKS = ScopedValue.newInstance();

  private final Map<String, ApplicationKeyspace> keyspacesByFactory = new ConcurrentHashMap<>();
  private final Map<BeanMethod, LockDefinition> locks = new ConcurrentHashMap<>();
  private final Map<BeanMethod, Job> jobsByMethod = new ConcurrentHashMap<>();
  private final Map<String, Job> jobsByName = new ConcurrentHashMap<>();
  private final Set<ObjectName> mbeanNames = ConcurrentHashMap.newKeySet();

  @SuppressWarnings("NullAway.Init")
  @Inject
  @Any
  private Instance<RedisConnectionFactory> factories;

  ApplicationKeyspace getKeyspace(String factoryName) {
    ApplicationKeyspace keyspace = keyspacesByFactory.get(factoryName);
    if (keyspace == null) {
      // Not computeIfAbsent: the lookup can block, and must not do so under the map's lock.
      Annotation qualifier =
          factoryName.equals(RedisFactory.DEFAULT)
              ? Default.Literal.INSTANCE
              : RedisFactory.Literal.of(factoryName);
      keyspace = new ApplicationKeyspace(factories.select(qualifier).get(), getApplicationName());
      keyspacesByFactory.put(factoryName, keyspace);
    }
    return keyspace;
  }

  private static String getApplicationName() {
    return AnnotationSettings.loadApplicationSettings()
        .findApplicationName()
        .orElseThrow(() ->
            new RedisException(
                Reason.INVALID_SETTINGS,
                false,
                "java:app/AppName is not available here: set keyway.application.name"));
  }

  LockDefinition getLock(BeanMethod target) {
    return locks.computeIfAbsent(target, LockDefinition::parse);
  }

  @Nullable Object proceedLocked(InvocationContext invocation) throws Exception {
    LockDefinition definition = getLock(BeanMethod.of(invocation));
    String lockName = definition.buildLockName(invocation.getParameters());
    List<String> lockId = List.of(definition.factoryName(), lockName);
    List<List<String>> heldLocks = HELD_LOCKS.orElse(List.of());
    if (heldLocks.contains(lockId)) {
      return invocation.proceed();
    }
    Toolkit toolkit = getKeyspace(definition.factoryName()).getToolkit();
    try (HeldLock _ =
        toolkit.lock(lockName, definition.leaseTime()).acquire(definition.maxWait())) {
      return ScopedValue.where(
              HELD_LOCKS, Stream.concat(heldLocks.stream(), Stream.of(lockId)).toList())
          .call(invocation::proceed);
    }
  }

  Job getJob(BeanMethod target) {
    Job job = jobsByMethod.get(target);
    if (job != null) {
      return job;
    }
    JobDefinition definition = JobDefinition.parse(target);
    ApplicationKeyspace keyspace = getKeyspace(definition.factoryName());
    return jobsByMethod.computeIfAbsent(
        target,
        _ -> jobsByName.computeIfAbsent(definition.name(), _ -> createJob(definition, keyspace)));
  }

  private Job createJob(JobDefinition definition, ApplicationKeyspace keyspace) {
    Job job = new Job(definition, keyspace);
    String name =
        "io.keyway.redis:type=Job,application=%s,name=%s"
            .formatted(quoteIfNeeded(keyspace.applicationName()), quoteIfNeeded(definition.name()));
    try {
      mbeanNames.add(
          ManagementFactory.getPlatformMBeanServer()
              .registerMBean(new StandardMBean(job, JobMXBean.class, true), new ObjectName(name))
              .getObjectName());
    } catch (JMException e) {
      LOG.log(Level.WARNING, "The MBean " + name + " could not be registered", e);
    }
    return job;
  }

  private static String quoteIfNeeded(String value) {
    return NEEDS_QUOTES.matcher(value).find() ? ObjectName.quote(value) : value;
  }

  @PreDestroy
  void unregisterMBeans() {
    for (ObjectName name : mbeanNames) {
      try {
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
      } catch (JMException e) {
        LOG.log(Level.WARNING, "The MBean " + name + " could not be unregistered", e);
      }
    }
  }
}
