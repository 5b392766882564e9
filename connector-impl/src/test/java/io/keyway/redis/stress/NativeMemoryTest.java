package io.keyway.redis.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.RedisServer;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An undeploy frees the I/O buffers, as measured by the JVM's native memory tracking. */
@Tag("crashes")
class NativeMemoryTest {
  private static final int DEPLOYMENT_COUNT = 3;
  private static final long TOLERANCE_KIB = 128;

  @Test
  void undeployFreesNativeMemory() throws Exception {
    List<String> options =
        List.of("-XX:NativeMemoryTracking=summary", "-XX:SoftRefLRUPolicyMSPerMB=0");
    try (RedisServer server = RedisServer.start();
        ChildJvm jvm = new ChildJvm(options, Container.class, server.url())) {
      jvm.awaitSuccess();
    }
  }

  /** Runs inside the class loader under test. */
  public static final class Application implements Consumer<String> {
    @Override
    public void accept(String url) {
      RedisClient client = RedisClient.create(url);
      for (int length = 1; length <= 1 << 20; length *= 2) {
        client.redis().set("key", "x".repeat(length));
        client.redis().get("key");
      }
      client.closeAndWait();
    }
  }

  /** The main class of the child JVM. */
  static final class Container {
    private Container() {}

    public static void main(String[] arguments) throws Exception {
      long initialKib = readBufferMemoryKib();
      for (int i = 0; i < DEPLOYMENT_COUNT; i++) {
        deployAndUndeploy(arguments[0]);
      }
      await()
          .atMost(Duration.ofSeconds(20))
          .untilAsserted(() -> {
            System.gc();
            assertThat(readBufferMemoryKib() - initialKib).isLessThan(TOLERANCE_KIB);
          });
    }

    private static void deployAndUndeploy(String url) throws Exception {
      List<URL> path = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        path.add(Path.of(entry).toUri().toURL());
      }
      try (URLClassLoader loader =
          new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
        @SuppressWarnings("unchecked")
        var application =
            (Consumer<String>)
                loader.loadClass(Application.class.getName()).getConstructor().newInstance();
        application.accept(url);
      }
    }

    /** Direct buffers and memory segments count in the category "Other". */
    private static long readBufferMemoryKib() throws JMException {
      Object summary =
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "vmNativeMemory",
                  new Object[] {new String[] {"summary"}},
                  new String[] {String[].class.getName()});
      assertThat(summary.toString()).contains("Total: reserved");
      Matcher matcher = Pattern.compile("Other \\(reserved=(\\d+)KB").matcher(summary.toString());
      return matcher.find() ? Long.parseLong(matcher.group(1)) : 0;
    }
  }
}
