package io.keyway.redis.jpa;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.hibernate.Version;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.cache.CacheException;
import org.hibernate.cache.internal.QueryResultsCacheImpl;
import org.hibernate.cache.spi.QueryKey;
import org.hibernate.cache.spi.entry.CollectionCacheEntry;
import org.hibernate.cache.spi.entry.StandardCacheEntryImpl;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.spi.AbstractCollectionEvent;
import org.hibernate.event.spi.AbstractEvent;
import org.hibernate.property.access.internal.PropertyAccessStrategyBackRefImpl;
import org.jspecify.annotations.Nullable;

/**
 * All reflective access to Hibernate. Its cache entries and query keys are made for Java
 * serialization, and expose neither all their fields nor a constructor.
 */
final class HibernateClasses {
  /** A class that only holds {@code fields}, which {@code constructor} takes in that order. */
  record Holder(Constructor<?> constructor, List<Field> fields) {
    Object[] readFields(Object instance) {
      return fields.stream().map(field -> readField(field, instance)).toArray();
    }

    Object newInstance(@Nullable Object[] values) {
      try {
        return constructor.newInstance(values);
      } catch (ReflectiveOperationException e) {
        throw new IllegalArgumentException("cannot create a " + constructor.getName(), e);
      }
    }
  }

  static final List<Holder> HOLDERS =
      List.of(
          findHolder(StandardCacheEntryImpl.class, "disassembledState", "subclass", "version"),
          findHolder(CollectionCacheEntry.class, "state"),
          findHolder(
              loadNestedClass(QueryResultsCacheImpl.class, "CacheItem"), "timestamp", "results"));

  /** Placeholders in an entity's state, which Hibernate compares by identity. */
  static final List<Object> MARKERS =
      List.of(
          LazyPropertyInitializer.UNFETCHED_PROPERTY, PropertyAccessStrategyBackRefImpl.UNKNOWN);

  private static final List<Field> QUERY_KEY_FIELDS =
      findFields(QueryKey.class, "sqlQueryString", "firstRow", "maxRows");
  private static final Field FILTER_NAMES =
      findFields(QueryKey.class, "enabledFilterNames").getFirst();
  private static final Field BINDINGS =
      findFields(QueryKey.class, "parameterBindingsMemento").getFirst();

  // The getters differ between Hibernate 6 and 7, and one of them fails for a stateless session.
  private static final Field ROW_EVENT_SESSION = findSessionField(AbstractEvent.class);
  private static final Field COLLECTION_EVENT_SESSION =
      findSessionField(AbstractCollectionEvent.class);

  private HibernateClasses() {}

  /** Returns what identifies a query, without the hash codes, which can differ between JVMs. */
  static List<@Nullable Object> listComponents(QueryKey key) {
    List<@Nullable Object> components = new ArrayList<>();
    QUERY_KEY_FIELDS.forEach(field -> components.add(readField(field, key)));
    components.add(new ArrayList<>(Arrays.asList((String[]) readField(FILTER_NAMES, key))));
    Object bindings = Objects.requireNonNull(readField(BINDINGS, key));
    for (Field field : bindings.getClass().getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers()) && !field.getName().equals("hashCode")) {
        field.setAccessible(true);
        components.add(readField(field, bindings));
      }
    }
    return components;
  }

  /** Returns null for some events of stateless sessions. */
  static @Nullable SharedSessionContractImplementor findSession(Object event) {
    Field field =
        event instanceof AbstractCollectionEvent ? COLLECTION_EVENT_SESSION : ROW_EVENT_SESSION;
    return (SharedSessionContractImplementor) readField(field, event);
  }

  private static Field findSessionField(Class<?> eventType) {
    Field field =
        Stream.<Class<?>>iterate(eventType, Objects::nonNull, Class::getSuperclass)
            .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
            .filter(each -> SharedSessionContractImplementor.class.isAssignableFrom(each.getType()))
            .findFirst()
            .orElseThrow(() -> newUnsupportedException(new NoSuchFieldException("session")));
    field.setAccessible(true);
    return field;
  }

  private static Class<?> loadNestedClass(Class<?> outer, String name) {
    try {
      return Class.forName(outer.getName() + "$" + name, false, outer.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw newUnsupportedException(e);
    }
  }

  private static Holder findHolder(Class<?> type, String... fieldNames) {
    Constructor<?> constructor =
        Arrays.stream(type.getDeclaredConstructors())
            .filter(each -> each.getParameterCount() == fieldNames.length)
            .findFirst()
            .orElseThrow(() -> newUnsupportedException(new NoSuchMethodException(type.getName())));
    constructor.setAccessible(true);
    return new Holder(constructor, findFields(type, fieldNames));
  }

  private static List<Field> findFields(Class<?> type, String... names) {
    List<Field> fields = new ArrayList<>();
    for (String name : names) {
      try {
        fields.add(type.getDeclaredField(name));
        fields.getLast().setAccessible(true);
      } catch (NoSuchFieldException e) {
        throw newUnsupportedException(e);
      }
    }
    return fields;
  }

  private static @Nullable Object readField(Field field, Object instance) {
    try {
      return field.get(instance);
    } catch (IllegalAccessException e) {
      throw newUnsupportedException(e);
    }
  }

  private static CacheException newUnsupportedException(ReflectiveOperationException cause) {
    return new CacheException(
        "RedisRegionFactory does not support Hibernate " + Version.getVersionString(), cause);
  }
}
