package io.keyway.redis.benchmarks.clients;

import java.util.Locale;
import java.util.function.Function;

/** A client, set up one way. Where two set-ups compete, both run and the better one counts. */
@SuppressWarnings("ImmutableEnumChecker") // The factories hold no state.
public enum ClientVariant {
  KEYWAY(KeywayClient::typed),
  KEYWAY_REDIS(KeywayClient::withoutConnection),
  KEYWAY_RAW(KeywayClient::raw),
  KEYWAY_ASYNC(KeywayClient::asynchronous),
  KEYWAY_LEASE(KeywayClient::leased),
  // Lambdas, since a method reference would load JCacheClient in WildFly, which lacks its provider.
  KEYWAY_JCACHE(setup -> JCacheClient.openKeyway(setup)),
  REDISSON_JCACHE(setup -> JCacheClient.openRedisson(setup)),
  /** Keyway with {@code multi()} in place of {@code onCommit()}, as the baseline of the latter. */
  PLAIN_BLOCK(KeywayClient::withoutOnCommit),
  JEDIS(setup -> setup.cluster() ? new JedisOnCluster(setup) : new JedisClient(setup)),
  LETTUCE(setup -> setup.cluster() ? LettuceOnCluster.shared(setup) : new LettuceClient(setup)),
  LETTUCE_POOLED(setup ->
      setup.cluster() ? LettuceOnCluster.perThread(setup) : new PooledLettuceClient(setup)),
  VERTX(VertxClient::shared),
  VERTX_POOLED(VertxClient::pooled),
  SPRING_LETTUCE(SpringClient::onLettuce),
  SPRING_JEDIS(SpringClient::onJedis),
  SPRING_SESSION(ClientVariant::rejectDirectUse),
  /** WildFly's own distributable sessions, replicated whole or by attribute. */
  DISTRIBUTABLE(ClientVariant::rejectDirectUse),
  DISTRIBUTABLE_ATTRIBUTES(ClientVariant::rejectDirectUse),
  REDISSON(RedissonClient::new),
  KEYWAY_JPA(setup -> JpaClient.openKeyway(setup)),
  REDISSON_JPA(setup -> JpaClient.openRedisson(setup)),
  GLIDE(setup -> setup.cluster() ? new GlideOnCluster(setup) : new GlideClient(setup));

  private final Function<Setup, Client> factory;

  ClientVariant(Function<Setup, Client> factory) {
    this.factory = factory;
  }

  /** A session library runs only inside the nodes of the session rows. */
  private static Client rejectDirectUse(Setup setup) {
    throw new Client.Unsupported();
  }

  /** Creates the client. */
  public Client open(Setup setup) {
    return factory.apply(setup);
  }

  /** The library, whichever way it is set up. */
  public String library() {
    return toString().split("-", -1)[0];
  }

  /** Whether this is a client other than Keyway. */
  public boolean isPeer() {
    return !library().equals(KEYWAY.library());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
