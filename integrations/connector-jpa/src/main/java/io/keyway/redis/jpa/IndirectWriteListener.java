package io.keyway.redis.jpa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.spi.AbstractCollectionEvent;
import org.hibernate.event.spi.AbstractEvent;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostDeleteEvent;
import org.hibernate.event.spi.PostDeleteEventListener;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.event.spi.PostInsertEventListener;
import org.hibernate.event.spi.PostUpdateEvent;
import org.hibernate.event.spi.PostUpdateEventListener;
import org.hibernate.event.spi.PostUpsertEvent;
import org.hibernate.event.spi.PostUpsertEventListener;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.EntityType;
import org.jspecify.annotations.Nullable;

/**
 * Invalidates what Hibernate leaves stale: collections whose rows were changed through their
 * elements or from the other side, a deleted row's natural id, and what stateless sessions write.
 */
@SuppressWarnings("removal") // The deprecated Type methods exist in Hibernate 6.6 and 7.4.
final class IndirectWriteListener
    implements PostInsertEventListener,
        PostUpdateEventListener,
        PostUpsertEventListener,
        PostDeleteEventListener {
  private enum Operation {
    INSERT,
    UPDATE,
    DELETE
  }

  /** A state is null if it is unknown, or if the row does not exist at that time. */
  @SuppressWarnings("ArrayRecordComponent") // It is neither compared nor shared.
  private record RowChange(
      Operation operation,
      EntityPersister persister,
      Object id,
      Object @Nullable [] oldState,
      Object @Nullable [] newState) {}

  private final UnitCache unit;
  private final SessionFactoryImplementor factory;

  // The cached collections, by the name of a root entity.
  private final Map<String, List<CollectionPersister>> collectionsByElement = new HashMap<>();
  private final Map<String, List<CollectionPersister>> collectionsByOwner = new HashMap<>();

  IndirectWriteListener(UnitCache unit, SessionFactoryImplementor factory) {
    this.unit = unit;
    this.factory = factory;
    factory.getMappingMetamodel().forEachCollectionDescriptor(this::indexCollection);
  }

  private void indexCollection(CollectionPersister collection) {
    if (collection.getCacheAccessStrategy() instanceof CollectionAccess access) {
      String ownerName = collection.getOwnerEntityPersister().getRootEntityName();
      collectionsByOwner.computeIfAbsent(ownerName, _ -> new ArrayList<>()).add(collection);
      addRelatedCollection(ownerName, access);
      if (collection.getElementType() instanceof EntityType element) {
        String elementName = getRootName(element.getAssociatedEntityName());
        collectionsByElement.computeIfAbsent(elementName, _ -> new ArrayList<>()).add(collection);
        addRelatedCollection(elementName, access);
      }
    }
  }

  private void addRelatedCollection(String rootName, CollectionAccess collection) {
    if (factory.getMappingMetamodel().getEntityDescriptor(rootName).getCacheAccessStrategy()
        instanceof EntityAccess entity) {
      entity.addRelatedCollection(collection);
    }
  }

  private String getRootName(String entityName) {
    return factory.getMappingMetamodel().getEntityDescriptor(entityName).getRootEntityName();
  }

  void register() {
    var registry = factory.getEventEngine().getListenerRegistry();
    registry.getEventListenerGroup(EventType.POST_INSERT).appendListener(this);
    registry.getEventListenerGroup(EventType.POST_UPDATE).appendListener(this);
    registry.getEventListenerGroup(EventType.POST_UPSERT).appendListener(this);
    registry.getEventListenerGroup(EventType.POST_DELETE).appendListener(this);
    registry
        .getEventListenerGroup(EventType.POST_COLLECTION_RECREATE)
        .appendListener(this::onCollectionChange);
    registry
        .getEventListenerGroup(EventType.POST_COLLECTION_UPDATE)
        .appendListener(this::onCollectionChange);
    registry
        .getEventListenerGroup(EventType.POST_COLLECTION_REMOVE)
        .appendListener(this::onCollectionChange);
  }

  @Override
  public boolean requiresPostCommitHandling(EntityPersister persister) {
    return false;
  }

  @Override
  public void onPostInsert(PostInsertEvent event) {
    onRowChange(
        event,
        new RowChange(
            Operation.INSERT, event.getPersister(), event.getId(), null, event.getState()));
  }

  @Override
  public void onPostUpdate(PostUpdateEvent event) {
    onRowChange(
        event,
        new RowChange(
            Operation.UPDATE,
            event.getPersister(),
            event.getId(),
            event.getOldState(),
            event.getState()));
  }

  @Override
  public void onPostUpsert(PostUpsertEvent event) {
    onRowChange(
        event,
        new RowChange(
            Operation.UPDATE, event.getPersister(), event.getId(), null, event.getState()));
  }

  @Override
  public void onPostDelete(PostDeleteEvent event) {
    onRowChange(
        event,
        new RowChange(
            Operation.DELETE, event.getPersister(), event.getId(), event.getDeletedState(), null));
  }

  private List<SessionSynchronization> findSessions(Object event) {
    SharedSessionContractImplementor session = HibernateClasses.findSession(event);
    return session == null
        ? unit.findStatelessSessions()
        : List.of(SessionSynchronization.of(session));
  }

  private void onRowChange(AbstractEvent event, RowChange change) {
    for (SessionSynchronization session : findSessions(event)) {
      session.addWriteOfUnknownTables();
      if (change.operation() != Operation.INSERT) {
        invalidateNaturalId(session, change);
        if (session.isStateless()) {
          invalidateEntity(session, change);
        }
      } else if (change.persister().getCacheAccessStrategy() instanceof EntityAccess access) {
        session.addInsert(access.storage);
      }
      for (CollectionPersister collection :
          collectionsByElement.getOrDefault(change.persister().getRootEntityName(), List.of())) {
        invalidateContainingCollections(session, collection, change);
      }
    }
  }

  private void invalidateEntity(SessionSynchronization session, RowChange change) {
    EntityPersister persister = change.persister();
    if (persister.getCacheAccessStrategy() instanceof EntityAccess access) {
      access.remove(
          session.getSession(),
          access.generateCacheKey(change.id(), persister, factory, session.getTenant()));
    }
    for (CollectionPersister collection :
        collectionsByOwner.getOrDefault(persister.getRootEntityName(), List.of())) {
      invalidateCollection(session, collection, change.id());
    }
  }

  private static void invalidateNaturalId(SessionSynchronization session, RowChange change) {
    EntityPersister root = change.persister().getRootEntityDescriptor().getEntityPersister();
    if (root.getNaturalIdCacheAccessStrategy() instanceof NaturalIdAccess access) {
      var mapping = root.getNaturalIdMapping();
      if (change.oldState() == null) {
        session.addWrite(access.storage, null);
      } else if (change.operation() == Operation.DELETE) {
        Object naturalId = mapping.extractNaturalIdFromEntityState(change.oldState());
        access.remove(
            session.getSession(), access.generateCacheKey(naturalId, root, session.getSession()));
      }
    }
  }

  private void invalidateContainingCollections(
      SessionSynchronization session, CollectionPersister collection, RowChange change) {
    boolean dependsOnState =
        collection.hasOrdering()
            || collection.hasManyToManyOrdering()
            || collection.getAttributeMapping().hasWhereRestrictions()
            || change.persister().hasWhereRestrictions();
    if (collection.isInverse() && collection.isOneToMany()) {
      invalidateParents(session, collection, change, dependsOnState || collection.hasIndex());
    } else if (change.operation() == Operation.DELETE
        || (change.operation() == Operation.UPDATE && dependsOnState)
        || (session.isStateless() && collection.isInverse())) {
      invalidateCollection(session, collection, null);
    }
  }

  /** Invalidates the collections of the row's old and new parent. */
  private void invalidateParents(
      SessionSynchronization session,
      CollectionPersister collection,
      RowChange change,
      boolean dependsOnState) {
    EntityPersister persister = change.persister();
    int index =
        Arrays.asList(persister.getPropertyNames()).indexOf(collection.getMappedByProperty());
    if (index < 0
        || !(persister.getPropertyTypes()[index] instanceof EntityType)
        || (change.oldState() == null && change.operation() != Operation.INSERT)) {
      invalidateCollection(session, collection, null);
      return;
    }
    Object oldId = findParentId(change.oldState(), index);
    Object newId = findParentId(change.newState(), index);
    if (dependsOnState || !Objects.equals(oldId, newId)) {
      Stream.of(oldId, newId)
          .filter(Objects::nonNull)
          .forEach(id -> invalidateCollection(session, collection, id));
    }
  }

  private @Nullable Object findParentId(Object @Nullable [] state, int index) {
    return state == null || state[index] == null
        ? null
        : factory.getPersistenceUnitUtil().getIdentifier(state[index]);
  }

  /** The event does not tell which elements changed, so the inverse side is invalidated whole. */
  private void onCollectionChange(AbstractCollectionEvent event) {
    String ownerName = event.getAffectedOwnerEntityName();
    if (ownerName == null) {
      return;
    }
    String changedRole = event.getCollection() == null ? null : event.getCollection().getRole();
    for (CollectionPersister collection :
        collectionsByElement.getOrDefault(getRootName(ownerName), List.of())) {
      if (collection.isInverse()
          && collection.isManyToMany()
          && (changedRole == null
              || changedRole.endsWith("." + collection.getMappedByProperty()))) {
        findSessions(event).forEach(session -> invalidateCollection(session, collection, null));
      }
    }
  }

  /** Invalidates one owner's collection, or all if {@code ownerId} is null or is not their key. */
  private void invalidateCollection(
      SessionSynchronization session, CollectionPersister collection, @Nullable Object ownerId) {
    var access = (CollectionAccess) collection.getCacheAccessStrategy();
    if (ownerId == null || collection.getCollectionType().getLHSPropertyName() != null) {
      session.addWrite(access.storage, null);
    } else {
      access.remove(
          session.getSession(),
          access.generateCacheKey(ownerId, collection, factory, session.getTenant()));
    }
  }
}
