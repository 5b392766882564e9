package io.keyway.redis.cdi.coordination;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.cdi.RateLimit;
import jakarta.enterprise.inject.Instance;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.security.Principal;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Stream;

/** Maps a request to its client's key. A prefix keeps callers, addresses and custom keys apart. */
final class ClientKeys {
  private static final int IPV6_PREFIX_BYTES = 8;

  private final RateLimit.Per per;
  private final RateLimit.KeyResolver customResolver;

  /** A proxy of the current thread's request. */
  private final HttpServletRequest servletRequest;

  ClientKeys(RateLimit annotation, Instance<Object> beans) {
    this.per = annotation.per();
    this.customResolver =
        createResolver(annotation.key(), beans.select(KeyResolverBeans.class).get());
    this.servletRequest = beans.select(HttpServletRequest.class).get();
  }

  static RateLimit.KeyResolver createResolver(
      Class<? extends RateLimit.KeyResolver> type, KeyResolverBeans beans) {
    if (type == RateLimit.KeyResolver.class) {
      return _ -> null;
    }
    Optional<? extends RateLimit.KeyResolver> bean = beans.findResolver(type);
    try {
      return bean.isPresent() ? bean.get() : type.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new RedisException(
          Reason.INVALID_SETTINGS,
          false,
          "the @RateLimit key "
              + type.getName()
              + " must be a CDI bean, or a public class with a public no-argument constructor",
          e);
    }
  }

  String resolveKey(ContainerRequestContext request) {
    String customKey = customResolver.resolveKey(request);
    if (customKey != null) {
      return KeyText.format(Stream.of("key", customKey));
    } else if (per == RateLimit.Per.APPLICATION) {
      return "all";
    }
    Principal caller =
        per == RateLimit.Per.CALLER ? request.getSecurityContext().getUserPrincipal() : null;
    return KeyText.format(
        caller != null
            ? Stream.of("caller", caller.getName())
            : Stream.of("address", normalizeAddress(servletRequest.getRemoteAddr())));
  }

  /** One IPv6 client has a whole /64 prefix, and could otherwise use a new address per request. */
  static String normalizeAddress(String address) {
    try {
      InetAddress parsed = InetAddress.ofLiteral(address.replaceFirst("%[^]]*", ""));
      return parsed instanceof Inet6Address
          ? HexFormat.of().formatHex(parsed.getAddress(), 0, IPV6_PREFIX_BYTES) + "/64"
          : parsed.getHostAddress();
    } catch (IllegalArgumentException _) {
      return address; // A server behind a proxy reports whatever that forwarded.
    }
  }
}
