package io.keyway.redis.spi;

import io.keyway.redis.Subscription;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Owns what one deployed application has opened, and closes it at undeployment. A container does
 * not notify an adapter of that, so {@code connector-cdi} opens and closes the lifecycle, and the
 * adapter finds it through the caller's context class loader. It is thread-safe.
 */
public final class ApplicationLifecycle implements AutoCloseable {
  /** The cached result of {@link #findCurrent} for one class loader. */
  private record Lookup(WeakReference<ClassLoader> loader, @Nullable ApplicationLifecycle result) {}

  // Both lists change only under the monitor of LIFECYCLES. A closed lifecycle stays until its
  // class loader is collected, so that a remaining thread cannot open anything without an owner.
  private static final List<ApplicationLifecycle> LIFECYCLES = new CopyOnWriteArrayList<>();
  private static final List<Lookup> LOOKUPS = new CopyOnWriteArrayList<>();
  private static final int MAX_LOOKUPS = 256;

  /** A class or a class loader that identifies the application. */
  private final WeakReference<Object> marker;

  /** The context class loader at startup, which tells apart applications that share a marker. */
  private final WeakReference<ClassLoader> startupLoader =
      new WeakReference<>(Thread.currentThread().getContextClassLoader());

  private final Map<Object, ResourceScope> scopes = new ConcurrentHashMap<>();
  private final Set<Consumer<ApplicationLifecycle>> closeListeners = ConcurrentHashMap.newKeySet();
  private volatile @Nullable MessagingSupport messagingSupport;
  private volatile boolean subscriptionsClosed;
  private volatile boolean closed;

  private ApplicationLifecycle(Object marker) {
    this.marker = new WeakReference<>(marker);
  }

  /**
   * Opens the lifecycle of an application that is starting.
   *
   * @param marker a class that the application bundles. Each class loader that resolves its name to
   *     this class, such as that of an EAR's module, belongs to the application.
   */
  public static ApplicationLifecycle open(Class<?> marker) {
    return register(new ApplicationLifecycle(marker));
  }

  /** Opens the lifecycle of an application that consists of {@code loader} alone. */
  public static ApplicationLifecycle open(ClassLoader loader) {
    return register(new ApplicationLifecycle(loader));
  }

  private static ApplicationLifecycle register(ApplicationLifecycle lifecycle) {
    synchronized (LIFECYCLES) {
      LIFECYCLES.removeIf(other -> other.marker.refersTo(null));
      LIFECYCLES.addFirst(lifecycle);
      LOOKUPS.clear();
    }
    return lifecycle;
  }

  /** Returns the lifecycle of the context class loader's application, or null if it has none. */
  public static @Nullable ApplicationLifecycle findCurrent() {
    return find(Thread.currentThread().getContextClassLoader());
  }

  static @Nullable ApplicationLifecycle find(@Nullable ClassLoader loader) {
    if (loader == null) {
      return null;
    }
    for (Lookup lookup : LOOKUPS) {
      if (lookup.loader().refersTo(loader)) {
        return lookup.result();
      }
    }
    return findAndCache(loader);
  }

  private static @Nullable ApplicationLifecycle findAndCache(ClassLoader loader) {
    List<ApplicationLifecycle> candidates = List.copyOf(LIFECYCLES);
    // Outside the monitor, since class loading takes the class loader's locks.
    List<ApplicationLifecycle> matches =
        candidates.stream().filter(each -> each.includes(loader)).toList();
    ApplicationLifecycle result =
        Stream.iterate(loader, Objects::nonNull, ClassLoader::getParent)
            .flatMap(
                ancestor -> matches.stream().filter(each -> each.startupLoader.refersTo(ancestor)))
            .findFirst()
            .or(() -> matches.stream().findFirst())
            .orElse(null);
    synchronized (LIFECYCLES) {
      if (candidates.equals(LIFECYCLES)) {
        LOOKUPS.removeIf(lookup -> lookup.loader().refersTo(null));
        if (LOOKUPS.size() == MAX_LOOKUPS) {
          LOOKUPS.removeFirst();
        }
        LOOKUPS.add(new Lookup(new WeakReference<>(loader), result));
      }
    }
    return result;
  }

  private boolean includes(ClassLoader loader) {
    if (!(marker.get() instanceof Class<?> type)) {
      return marker.refersTo(loader);
    }
    try {
      return type.equals(Class.forName(type.getName(), false, loader));
    } catch (ClassNotFoundException | LinkageError | IllegalStateException _) {
      return false; // GlassFish's stopped class loaders throw IllegalStateException.
    }
  }

  /**
   * Returns the scope for {@code key}, calling {@code opener} on first use. After {@link #close}
   * the scope is closed.
   */
  public ResourceScope getScope(Object key, Supplier<ResourceScope> opener) {
    ResourceScope scope = scopes.get(key);
    if (scope == null) {
      scope = scopes.computeIfAbsent(key, _ -> opener.get());
    }
    // Read after the insertion, so that this method or the closing one sees the other's write.
    if (closed) {
      scopes.remove(key);
      scope.close();
    } else if (subscriptionsClosed) {
      scope.closeSubscriptions();
    }
    return scope;
  }

  /**
   * Has {@link #close} call {@code listener}. Returns false if it is present, or this is closed.
   */
  public boolean addCloseListener(Consumer<ApplicationLifecycle> listener) {
    return !closed && !closeListeners.contains(listener) && closeListeners.add(listener);
  }

  /** Returns the application's support for typed messages, or null unless it is running. */
  public @Nullable MessagingSupport getMessagingSupport() {
    return messagingSupport;
  }

  /** Sets what {@link #getMessagingSupport} returns until {@link #close}. */
  public void setMessagingSupport(MessagingSupport support) {
    messagingSupport = support;
  }

  /** Calls {@link ResourceScope#closeSubscriptions} on all present and future scopes. */
  public List<Subscription> closeSubscriptions() {
    subscriptionsClosed = true;
    return scopes.values().stream().flatMap(scope -> scope.closeSubscriptions().stream()).toList();
  }

  /** Closes the scopes and then calls the close listeners. Closing again does nothing. */
  @Override
  public void close() {
    closed = true;
    messagingSupport = null;
    scopes.values().forEach(ResourceScope::close);
    scopes.clear();
    for (Consumer<ApplicationLifecycle> listener : List.copyOf(closeListeners)) {
      if (closeListeners.remove(listener)) {
        listener.accept(this);
      }
    }
  }
}
