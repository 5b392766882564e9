package io.keyway.redis.jpa;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.AnnotatedElement;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;
import java.util.TreeSet;
import org.hibernate.Version;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.MappingMetamodel;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.BasicType;
import org.hibernate.type.CompositeType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** A hash of what decides the layout and the meaning of a cached value. */
@SuppressWarnings("removal") // The deprecated Type methods exist in Hibernate 6.6 and 7.4.
final class MappingFingerprint {
  static final int FORMAT_VERSION = 1;

  private final MappingMetamodel metamodel;
  private final StringBuilder description = new StringBuilder();

  MappingFingerprint(SessionFactoryImplementor factory) {
    this.metamodel = factory.getMappingMetamodel();
    addText(FORMAT_VERSION, Version.getVersionString());
    addText(factory.getSessionFactoryOptions().isStructuredCacheEntriesEnabled());
  }

  MappingFingerprint addAll() {
    Set<String> rootNames = new TreeSet<>();
    metamodel.forEachEntityDescriptor(entity -> rootNames.add(entity.getRootEntityName()));
    rootNames.forEach(this::addHierarchy);
    return this;
  }

  MappingFingerprint addHierarchy(String rootName) {
    for (String name :
        new TreeSet<>(metamodel.getEntityDescriptor(rootName).getSubclassEntityNames())) {
      EntityPersister entity = metamodel.getEntityDescriptor(name);
      addText(name, entity.getDiscriminatorSQLValue(), entity.isLazyPropertiesCacheable());
      addText(Arrays.toString(entity.getPropertyNames()));
      addAnnotations(entity.getMappedClass());
      addType(entity.getIdentifierType());
      addColumns(entity.getIdentifierMapping());
      Arrays.stream(entity.getPropertyTypes()).forEach(this::addType);
      entity.forEachAttributeMapping(this::addColumns);
      if (entity.hasNaturalIdentifier()) {
        entity
            .getNaturalIdMapping()
            .getNaturalIdAttributes()
            .forEach(attribute -> addText(attribute.getAttributeName()));
      }
    }
    return this;
  }

  MappingFingerprint addCollection(String role) {
    CollectionPersister collection = metamodel.getCollectionDescriptor(role);
    var attribute = collection.getAttributeMapping();
    addText(role, collection.getCollectionSemantics().getCollectionClassification());
    addText(Arrays.toString(collection.getCollectionSpaces()));
    addType(collection.getElementType());
    addColumns(attribute.getKeyDescriptor().getKeyPart());
    addColumns(attribute.getElementDescriptor());
    if (collection.hasIndex()) {
      addType(collection.getIndexType());
      addColumns(attribute.getIndexDescriptor());
    }
    if (attribute.getPropertyAccess().getGetter().getMember() instanceof AnnotatedElement member) {
      addAnnotations(member);
    }
    return this;
  }

  private void addType(Type type) {
    addText(type.getName(), type.getReturnedClass().getName());
    if (type instanceof BasicType<?> basic && basic.getValueConverter() != null) {
      addText(basic.getValueConverter().getRelationalJavaType().getTypeName());
    } else if (type instanceof CompositeType composite) {
      addText(Arrays.toString(composite.getPropertyNames()));
      Arrays.stream(composite.getSubtypes()).forEach(this::addType);
    }
  }

  private void addColumns(ModelPart part) {
    part.forEachSelectable((_, column) ->
        addText(
            column.getContainingTableExpression(),
            column.getSelectionExpression(),
            column.getCustomReadExpression()));
  }

  /** Covers restrictions and orderings, whose SQL the runtime model does not expose. */
  private void addAnnotations(AnnotatedElement element) {
    Arrays.stream(element.getAnnotations())
        .filter(
            each -> each.annotationType().getSimpleName().matches(".*(Restriction|Where|Order).*"))
        .forEach(this::addText);
  }

  private void addText(@Nullable Object... parts) {
    description.append(Arrays.toString(parts));
  }

  long toLong() {
    return HexFormat.fromHexDigitsToLong(
        KeyEncoder.hash(description.toString().getBytes(UTF_8)), 0, 16);
  }
}
