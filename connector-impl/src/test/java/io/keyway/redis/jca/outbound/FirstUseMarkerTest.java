package io.keyway.redis.jca.outbound;

import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.FakeContainer;
import io.keyway.redis.jca.RedisResourceAdapter;
import jakarta.resource.spi.security.PasswordCredential;
import java.nio.file.Path;
import javax.security.auth.Subject;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FirstUseMarkerTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final FaultRelay relay = FaultRelay.to(server);
  @AutoClose final FakeContainer container = new FakeContainer();

  @AutoClose("stop")
  final RedisResourceAdapter adapter = container.start(new RedisResourceAdapter());

  @TempDir Path directory;

  @Test
  void recoveryOfTheMessagingFactoryConnectsOnlyOnceThisNodeHasUsedIt() throws Exception {
    RedisManagedConnectionFactory factory = createMessagingFactory();
    XAResource recovery = openForRecovery(factory);

    assertThat(recovery.recover(TMSTARTRSCAN)).isEmpty();
    assertThat(relay.acceptedSocketCount()).isZero();

    factory.createManagedConnection(null, Login.CONFIGURED).destroy();
    assertScanReachesRedis(recovery);

    // As after a restart, before any application has started.
    assertScanReachesRedis(openForRecovery(createMessagingFactory()));
  }

  /** Has the class and method names of Narayana's search for a branch that its log lists. */
  private static final class XARecoveryModule {
    static Xid[] getNewXAResource(XAResource resource) throws XAException {
      return resource.recover(TMSTARTRSCAN);
    }
  }

  @Test
  void aSearchForALoggedBranchReachesRedisWithoutTheMarkerFile() throws Exception {
    XAResource recovery = openForRecovery(createMessagingFactory());
    assertThat(recovery.recover(TMSTARTRSCAN)).isEmpty();

    XARecoveryModule.getNewXAResource(recovery);

    assertThat(server.countCommandCalls("smembers")).isPositive();
  }

  private void assertScanReachesRedis(XAResource recovery) throws Exception {
    long scanCount = server.countCommandCalls("smembers");
    recovery.recover(TMSTARTRSCAN);
    assertThat(server.countCommandCalls("smembers")).isGreaterThan(scanCount);
  }

  private RedisManagedConnectionFactory createMessagingFactory() throws Exception {
    var factory = new RedisManagedConnectionFactory();
    factory.setResourceAdapter(adapter);
    factory.setTransactionLevel("xa");
    System.setProperty("redis.url", relay.url() + "?dataDirectory=" + directory.resolve("keyway"));
    try {
      factory.setUrlFromEnvironment(true);
    } finally {
      System.clearProperty("redis.url");
    }
    return factory;
  }

  private static XAResource openForRecovery(RedisManagedConnectionFactory factory)
      throws Exception {
    Subject subject = new Subject();
    subject.getPrivateCredentials().add(new PasswordCredential("keyway-configured", new char[0]));
    return factory.createManagedConnection(subject, null).getXAResource();
  }
}
