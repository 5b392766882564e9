package io.keyway.redis.test;

import java.lang.reflect.Parameter;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each test an empty Redis database. It resolves the parameters of test methods, their setup
 * methods and constructors: {@link RedisTestKit}, and the types that {@link RedisTestKit#inject}
 * supports.
 *
 * <p>These configuration parameters of JUnit, or system properties, choose the server. The first
 * that applies wins.
 *
 * <ol>
 *   <li>{@code keyway.test.url}: an existing server. Its database is flushed before each test,
 *       which {@code keyway.test.flushDatabase=true} must confirm.
 *   <li>{@code keyway.test.server}: the path of a server program.
 *   <li>{@code keyway.test.image}: an image for Testcontainers.
 *   <li>{@code valkey-server} or {@code redis-server} on the PATH.
 *   <li>A Valkey image, if Testcontainers is on the class path.
 * </ol>
 */
public final class KeywayExtension implements ParameterResolver {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(KeywayExtension.class);

  private final @Nullable ServerSource source;
  private final Map<String, String> settings;

  /** Creates an extension whose server the configuration chooses. */
  public KeywayExtension() {
    this(null, Map.of());
  }

  private KeywayExtension(@Nullable ServerSource source, Map<String, String> settings) {
    this.source = source;
    this.settings = settings;
  }

  /** Returns an extension that deletes all keys of the database at {@code url} before each test. */
  public static KeywayExtension flushingDatabase(String url) {
    return new KeywayExtension(new ServerSource.Existing(url), Map.of());
  }

  /** Returns a copy whose factories have these settings, such as {@code transactionLevel}. */
  public KeywayExtension withSettings(Map<String, String> factorySettings) {
    for (String name : factorySettings.keySet()) {
      if (name.strip().matches("(?i)url|host|port|database")) {
        throw new IllegalArgumentException("the extension chooses the setting " + name);
      }
    }
    return new KeywayExtension(source, Map.copyOf(factorySettings));
  }

  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == RedisTestKit.class || RedisTestKit.INJECTABLE_TYPES.contains(type);
  }

  @Override
  public Object resolveParameter(ParameterContext parameterContext, ExtensionContext context) {
    Parameter parameter = parameterContext.getParameter();
    if (context.getTestMethod().isEmpty()) {
      throw new ParameterResolutionException(
          "each test has its own "
              + parameter.getType().getSimpleName()
              + ", so take it in a test method or a @BeforeEach method");
    }
    RedisTestKit kit =
        context
            .getStore(NAMESPACE)
            .computeIfAbsent(KitOwner.class, _ -> openKit(context), KitOwner.class)
            .kit();
    return parameter.getType() == RedisTestKit.class
        ? kit
        : kit.resolve(parameter.getType(), parameter.getParameterizedType(), parameter);
  }

  private KitOwner openKit(ExtensionContext context) {
    ServerSource chosenSource =
        source != null
            ? source
            : ServerSource.choose(context::getConfigurationParameter, System.getenv("PATH"));
    ServerPool pool =
        context
            .getRoot()
            .getStore(NAMESPACE)
            .computeIfAbsent(chosenSource, ServerPool::new, ServerPool.class);
    TestServer server = pool.borrowEmptyServer();
    try {
      return new KitOwner(new RedisTestKit(server.url(), settings), pool, server);
    } catch (RuntimeException e) {
      pool.returnServer(server);
      throw e;
    }
  }

  /** JUnit closes it after the test. */
  private record KitOwner(RedisTestKit kit, ServerPool pool, TestServer server)
      implements AutoCloseable {
    @Override
    public void close() {
      try {
        kit.stopAdapter();
      } finally {
        pool.returnServer(server);
      }
    }
  }
}
