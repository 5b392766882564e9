package io.keyway.redis.sessions.undertow;

import jakarta.enterprise.context.ConversationScoped;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.servlet.ServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.Properties;
import org.jboss.weld.bean.builtin.BeanManagerProxy;
import org.jboss.weld.contexts.AbstractBoundContext;
import org.jboss.weld.contexts.AbstractConversationContext;
import org.jboss.weld.contexts.beanstore.BoundBeanStore;
import org.jboss.weld.contexts.beanstore.ConversationNamingScheme;
import org.jspecify.annotations.Nullable;

/** What Weld needs for its beans to follow a session to another node. */
final class WeldSupport {
  private static final String INDEX_OPTION =
      "org.jboss.weld.serialization.beanIdentifierIndexOptimization";

  private WeldSupport() {}

  /** Weld reads one weld.properties per class loader, so the application's hides this jar's. */
  static void checkConfiguration(ClassLoader loader) {
    var properties = new Properties();
    try (InputStream file = loader.getResourceAsStream("weld.properties")) {
      if (file != null) {
        properties.load(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read weld.properties", e);
    }
    if (Boolean.parseBoolean(
        System.getProperty(INDEX_OPTION, properties.getProperty(INDEX_OPTION, "true")))) {
      throw new IllegalStateException(
          "connector-sessions needs "
              + INDEX_OPTION
              + "=false. Add it to the application's weld.properties.");
    }
  }

  /**
   * Moves the beans of a conversation that began in this request into the session. Weld does so
   * only when the request ends, by which time the client may have followed a redirect.
   */
  static void attachNewConversation(ServletRequest request) {
    if (!(request.getAttribute(ConversationNamingScheme.PARAMETER_NAME)
        instanceof ConversationNamingScheme names)) {
      return;
    }
    var beans = BeanManagerProxy.unwrap(CDI.current().getBeanManager());
    if (beans.isContextActive(ConversationScoped.class)
        && beans.getUnwrappedContext(ConversationScoped.class)
            instanceof AbstractConversationContext<?, ?> context
        && !context.getCurrentConversation().isTransient()) {
      BoundBeanStore store = getBeanStore(context);
      if (store != null && !store.isAttached()) {
        names.setCid(context.getCurrentConversation().getId());
        store.attach();
      }
    }
  }

  private static @Nullable BoundBeanStore getBeanStore(AbstractBoundContext<?> context) {
    try {
      Method getter = AbstractBoundContext.class.getDeclaredMethod("getBeanStore");
      getter.setAccessible(true);
      return (BoundBeanStore) getter.invoke(context);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("connector-sessions does not support this version of Weld", e);
    }
  }
}
