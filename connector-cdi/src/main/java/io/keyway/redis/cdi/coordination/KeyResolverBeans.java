package io.keyway.redis.cdi.coordination;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import java.util.Optional;

/** Finds the key resolvers that are CDI beans, in any module of the application. */
@ApplicationScoped
class KeyResolverBeans {
  @SuppressWarnings("NullAway.Init")
  @Inject
  private BeanManager beans;

  @SuppressWarnings("NullAway.Init")
  @Inject
  private CoordinationExtension extension;

  /** A library of an EAR cannot look up a web module's bean by type, but the extension saw it. */
  <T> Optional<T> findResolver(Class<T> type) {
    Instance<T> visibleBeans = beans.createInstance().select(type);
    return visibleBeans.isResolvable()
        ? Optional.of(visibleBeans.get())
        : extension
            .findKeyResolverBean(type)
            .map(bean ->
                type.cast(beans.getReference(bean, type, beans.createCreationalContext(bean))));
  }
}
