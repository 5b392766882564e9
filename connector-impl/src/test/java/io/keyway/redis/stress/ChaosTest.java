package io.keyway.redis.stress;

import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;

/** Chaos on one server, behind a relay that keeps cutting every socket. */
class ChaosTest extends AbstractChaosTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final FaultRelay relay = FaultRelay.to(server);

  ChaosTest() {
    super(100_000);
  }

  @Override
  String url() {
    return relay.url();
  }

  @Override
  List<RedisServer> primaries() {
    return List.of(server);
  }

  @Override
  void sabotage() {
    relay.closeAllSockets();
  }
}
