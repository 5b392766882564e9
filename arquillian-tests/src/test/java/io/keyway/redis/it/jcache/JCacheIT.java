package io.keyway.redis.it.jcache;

import static io.keyway.redis.it.harness.Archives.jarOf;
import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.JvmInspector;
import io.keyway.redis.jcache.RedisCachingProvider;
import java.io.File;
import java.util.List;
import javax.cache.Caching;
import org.assertj.core.api.Assertions;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The provider and the annotations, with no set-up but the jars. */
@ArquillianTest
@Tag("portable")
@RunAsClient
public class JCacheIT {
  private static File[] listLibraries() {
    return new File[] {
      jarOf(RedisCachingProvider.class), jarOf(Caching.class), jarOf(Assertions.class)
    };
  }

  /** Returns a WAR with the {@link JCacheServlet}. */
  public static WebArchive createWar(String name) {
    return Archives.war(name, JCacheServlet.class, PriceEjb.class, GreetingBean.class)
        .addAsLibraries(listLibraries());
  }

  @Test
  void worksInAWar() throws Throwable {
    assertScenariosPass(createWar("jcache-war"), () -> {});
  }

  @Test
  @Tag("wildfly")
  void unregistersItsMBeansAtUndeploy() throws Throwable {
    try (Application inspector = JvmInspector.deploy()) {
      assertScenariosPass(
          createWar("jcache-mbeans"),
          () -> {
            assertThat(inspector.get("jcache-mbeans")).contains("jcache-mbeans");
            assertThat(inspector.get("mbeans")).contains("jcache-mbeans");
          });

      await()
          .atMost(120, SECONDS)
          .untilAsserted(() ->
              assertThat(inspector.get("jcache-mbeans") + inspector.get("mbeans"))
                  .doesNotContain("jcache-mbeans"));
    }
  }

  @Test
  void worksInAnEar() throws Throwable {
    assertScenariosPass(
        ShrinkWrap.create(EnterpriseArchive.class, "jcache-ear.ear")
            .addAsLibrary(Archives.cdiJar())
            .addAsLibraries(listLibraries())
            .addAsModule(
                ShrinkWrap.create(JavaArchive.class, "prices.jar").addClass(PriceEjb.class))
            .addAsModule(
                ShrinkWrap.create(WebArchive.class, "jcache-ear.war")
                    .addClasses(JCacheServlet.class, GreetingBean.class)),
        () -> {});
  }

  private static void assertScenariosPass(Archive<?> archive, Executable beforeUndeploy)
      throws Throwable {
    String prefix = "keyway:cache:{jcache/" + Archives.withoutExtension(archive.getName()) + "/";
    try (Application application = Application.deploy(archive)) {
      for (String scenario : List.of("transactions", "annotations", "provider")) {
        assertThat(application.get(scenario)).isEqualTo("passed");
      }
      assertThat((Long) redis().call("PTTL", prefix + "prices:(\"a\")}")).isPositive();
      assertThat(listChannels(prefix)).hasSize(1);
      beforeUndeploy.execute();
    }

    await().untilAsserted(() -> assertThat(listChannels(prefix)).isEmpty());
  }

  private static List<?> listChannels(String prefix) {
    return (List<?>) redis().call("PUBSUB", "CHANNELS", prefix + "*");
  }
}
