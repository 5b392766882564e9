package io.keyway.redis.sessions.store;

import jakarta.enterprise.inject.spi.Bean;
import java.io.InvalidClassException;
import java.io.ObjectStreamException;
import java.io.Serializable;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import org.jboss.weld.Container;
import org.jboss.weld.bean.proxy.ClientProxyProvider;
import org.jboss.weld.serialization.spi.BeanIdentifier;
import org.jboss.weld.serialization.spi.ContextualStore;
import org.jboss.weld.util.Proxies;

/**
 * Is deserialized instead of Weld's class of this name, the serialized form of a reference to a
 * normal-scoped bean. Weld's class fails unless all the bean's types are proxyable, although
 * injection needs only the injected type to be. The interceptors for {@code @Transactional} and
 * method validation hold such references.
 */
record SerializableClientProxy(BeanIdentifier beanId, String contextId) implements Serializable {
  /** The name of Weld's class. */
  static final String STORED_NAME = "org.jboss.weld.bean.proxy.util.SerializableClientProxy";

  private Object readResolve() throws ObjectStreamException {
    Container container = Container.instance(contextId);
    Bean<Object> bean =
        container.services().get(ContextualStore.class).<Bean<Object>, Object>getContextual(beanId);
    if (bean == null) {
      throw new InvalidClassException("the application has no bean " + beanId.asString());
    }
    ClientProxyProvider provider = container.deploymentManager().getClientProxyProvider();
    List<Type> proxyableTypes =
        bean.getTypes().stream()
            .filter(type -> !type.equals(Object.class))
            .filter(type -> Proxies.isTypeProxyable(type, container.services()))
            .toList();
    return provider.getClientProxy(bean, selectRequestedType(proxyableTypes));
  }

  /**
   * Returns the most specific class, or else any interface. The proxy also implements all the
   * bean's interfaces, so it is assignable to each injection point.
   */
  private static Type selectRequestedType(List<Type> proxyableTypes) {
    Class<?> superclass = Proxies.TypeInfo.of(Set.copyOf(proxyableTypes)).getSuperClass();
    return superclass.equals(Object.class) && !proxyableTypes.isEmpty()
        ? proxyableTypes.getFirst()
        : superclass;
  }
}
