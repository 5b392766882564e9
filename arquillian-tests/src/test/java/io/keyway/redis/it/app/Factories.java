package io.keyway.redis.it.app;

/** The JNDI names of the factories that the server has beside the default one. */
public final class Factories {
  /** Has one socket to lease, so each borrower gets the previous one's. */
  public static final String ONE_LEASE = "eis/one-lease";

  /** Has {@code sharing=false} and one socket. */
  public static final String UNSHARED = "eis/unshared";

  /** Gets its login from the container. A test creates the user in Redis before using it. */
  public static final String CONTAINER_LOGIN = "eis/container-login";

  public static final String CONTAINER_USER = "container";
  public static final String CONTAINER_PASSWORD = "container-s3cret";

  private Factories() {}
}
