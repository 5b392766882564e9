package io.keyway.redis.it.injection;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.keyway.redis.it.app.CounterBean;
import io.keyway.redis.it.app.Passivation;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Injection in each kind of archive. The applications hold no test code: they write to Redis as
 * they start, and the test reads what they left.
 */
@ArquillianTest
@Tag("portable")
@RunAsClient
public class InjectionIT {
  private static final Class<?>[] BEANS = {StartingEjb.class, CounterBean.class, Passivation.class};
  private static final List<String> WRITTEN_BY_BEANS =
      List.of("factory", "redis", "qualifier", "literal", "passivated");

  @Test
  public void inAWar() {
    deployAndUndeploy(Archives.war("in-war", BEANS).addClass(StartingServlet.class));

    assertWritten("in-war", "servlet");
  }

  @Test
  public void inAnEjbJar() {
    deployAndUndeploy(
        ShrinkWrap.create(JavaArchive.class, "in-jar.jar")
            .merge(ShrinkWrap.createFromZipFile(JavaArchive.class, Archives.cdiJar()))
            .addClasses(BEANS));

    assertWritten("in-jar");
  }

  @Test
  public void inTheModulesOfAnEar() {
    deployAndUndeploy(
        ShrinkWrap.create(EnterpriseArchive.class, "in-ear.ear")
            .addAsLibrary(Archives.cdiJar())
            .addAsModule(ShrinkWrap.create(JavaArchive.class, "beans.jar").addClasses(BEANS))
            .addAsModule(
                ShrinkWrap.create(WebArchive.class, "in-ear.war")
                    .addClass(StartingServlet.class)
                    .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml")));

    assertWritten("in-ear", "servlet");
  }

  /** GlassFish refuses two bean archives of one name in an EAR. */
  @Test
  @Tag("not-glassfish")
  public void inAnEarWhoseWarsEachBundleTheJar() {
    deployAndUndeploy(
        ShrinkWrap.create(EnterpriseArchive.class, "two-wars.ear")
            .addAsModule(Archives.war("first", StartingServlet.class))
            .addAsModule(Archives.war("second", StartingServlet.class)));

    assertThat(ServerEnvironment.redis().call("HGET", "two-wars", "servlet")).isEqualTo("2");
  }

  @Test
  @Tag("wildfly")
  public void byWildFlysName() {
    deployAndUndeploy(Archives.war("resource", PrefixedNameEjb.class));

    assertThat(ServerEnvironment.redis().call("GETDEL", "by-name")).isEqualTo("2");
  }

  @Test
  @Tag("not-wildfly")
  public void byThePlainName() {
    deployAndUndeploy(Archives.war("resource", PlainNameEjb.class));

    assertThat(ServerEnvironment.redis().call("GETDEL", "by-name")).isEqualTo("1");
  }

  @Test
  public void aFactoryThatTheApplicationDefinesIsInjectedByName() {
    deployAndUndeploy(Archives.war("defining", DefiningEjb.class));

    assertThat(ServerEnvironment.redis().call("GET", "defined")).isNull();
    ServerEnvironment.redis().call("SELECT", "3");
    try {
      assertThat(ServerEnvironment.redis().call("GETDEL", "defined")).isEqualTo("1");
    } finally {
      ServerEnvironment.redis().call("SELECT", "0");
    }
  }

  @Test
  @Tag("not-glassfish")
  @Tag("not-payara")
  public void aMissingFactoryFailsTheDeploymentAndSaysWhatToCreate() {
    assertDeploymentFails(MissingFactoryServlet.class);
  }

  /** GlassFish and Payara look at a servlet only when it is first called. */
  @Test
  @Tag("not-liberty")
  @Tag("not-wildfly")
  public void aMissingFactoryOfACdiBeanFailsTheDeployment() {
    assertDeploymentFails(MissingFactoryBean.class);
  }

  /** Those test servers have no working MicroProfile Config. */
  @Test
  @Tag("not-liberty")
  @Tag("not-glassfish")
  public void anInvalidCacheSettingFailsTheDeploymentByName() {
    var war =
        Archives.war("invalid-cache", CachingBean.class)
            .addAsResource(
                new StringAsset("keyway.cache.names.ttl=10"),
                "META-INF/microprofile-config.properties");

    assertThatIllegalStateException()
        .isThrownBy(() -> deployAndUndeploy(war))
        .withMessageContainingAll("CachingBean.names", "keyway.cache.names.ttl must be a duration");
  }

  private static void assertDeploymentFails(Class<?> injectingClass) {
    assertThatIllegalStateException()
        .isThrownBy(() -> deployAndUndeploy(Archives.war("missing-factory", injectingClass)))
        .withMessageContainingAll(
            injectingClass.getName() + " needs the Redis connection factory",
            "java:/eis/absent",
            "Create a connection factory of redis.rar",
            "@ConnectionFactoryDefinition");
  }

  @Test
  public void aFactoryThatTheApplicationReplacesNeedNotExist() {
    deployAndUndeploy(
        Archives.war("replacing", MissingFactoryServlet.class, AlternativeRedisProducer.class));

    assertThat(ServerEnvironment.redis().call("GET", "replaced")).isEqualTo("1");
  }

  private static void deployAndUndeploy(Archive<?> archive) {
    Application.deploy(archive).close();
  }

  private static void assertWritten(String application, String... additionalFields) {
    Set<String> expected =
        Stream.concat(WRITTEN_BY_BEANS.stream(), Stream.of(additionalFields)).collect(toSet());
    assertThat(Set.copyOf((List<?>) ServerEnvironment.redis().call("HKEYS", application)))
        .isEqualTo(expected);
    assertThat(ServerEnvironment.redis().call("GET", application + ":bean")).isEqualTo("1");
    assertThat(ServerEnvironment.redis().call("GET", application + ":tea"))
        .isEqualTo("{\"grams\":100,\"name\":\"緑茶\"}");
  }
}
