package io.keyway.redis.jpa;

import static io.keyway.redis.jpa.Node.findPrice;
import static io.keyway.redis.jpa.Node.queryPrice;
import static io.keyway.redis.jpa.Node.setPrice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jpa.Model.Book;
import io.keyway.redis.jpa.Model.Category;
import io.keyway.redis.jpa.Model.Country;
import io.keyway.redis.jpa.Model.Label;
import io.keyway.redis.jpa.Model.Product;
import io.keyway.redis.jpa.Model.Sample;
import io.keyway.redis.jpa.Model.Stock;
import io.keyway.redis.jpa.Model.StockId;
import jakarta.transaction.Synchronization;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two nodes on one database and one healthy Redis. */
class SecondLevelCacheTest {
  private static final AtomicLong IDS = new AtomicLong();

  private static RedisServer redis;
  private static Node writer;
  private static Node reader;

  private final long id = IDS.incrementAndGet();

  @BeforeAll
  static void startNodes() {
    redis = RedisServer.start();
    // A long lease keeps heartbeats out of the command counts, and survives a loaded machine.
    String[] settings = {"keyway.jpa.leaseTime=1h", "keyway.jpa.region.stock.ttl=90s"};
    writer = new Node(redis.url(), "healthy", settings);
    reader = new Node(redis.url(), "healthy", settings);
  }

  @AfterAll
  static void stopNodes() {
    reader.close();
    writer.close();
    redis.close();
  }

  @BeforeEach
  void insertProduct() {
    writer.write(session -> session.persist(new Product(id)));
  }

  @Test
  void aHitIsOnePlainReadOfWhatAnotherNodeLoaded() {
    Category category = new Category();
    category.id = id;
    writer.write(session -> session.persist(category));
    Function<Session, Category> find = session -> session.find(Category.class, id);
    writer.readFromCache(find);
    redis.call("CONFIG", "RESETSTAT");

    assertThat(reader.countStatements(() -> reader.read(find))).isZero();

    assertThat(redis.info("commandstats").keySet())
        .filteredOn(name -> !name.matches("cmdstat_(config|info|hello|ping).*"))
        .containsExactly("cmdstat_mget");
    assertThat(redis.countCommandCalls("mget")).isOne();
  }

  @Test
  void theSecondReadIsAHit() {
    Function<Session, Integer> namedRegionQuery =
        session ->
            session
                .createQuery("select count(*) from Country where code = 'none'", Long.class)
                .setCacheable(true)
                .setCacheRegion("new-region")
                .getSingleResult()
                .intValue();
    for (var read : List.of(findPrice(id), queryPrice(id), namedRegionQuery)) {
      writer.read(read);
      assertThat(writer.countStatements(() -> writer.read(read))).isZero();
    }
  }

  private static Stream<Named<Consumer<Long>>> listWritesOfPrice7() {
    String hql = "update Product set price = 7 where id = ";
    return Stream.of(
        named("entity", id -> writer.write(setPrice(id, 7))),
        named("HQL", id -> writer.write(s -> s.createMutationQuery(hql + id).executeUpdate())),
        named(
            "SQL", id -> writer.write(s -> s.createNativeMutationQuery(hql + id).executeUpdate())),
        named(
            "stateless entity",
            id ->
                writer.factory.inStatelessTransaction(session -> {
                  Product product = new Product(id);
                  product.price = 7;
                  session.update(product);
                  reader.read(findPrice(id));
                  reader.read(queryPrice(id));
                })),
        named(
            "stateless HQL",
            id ->
                writer.factory.inStatelessTransaction(session -> {
                  session.createMutationQuery(hql + id).executeUpdate();
                  reader.read(findPrice(id));
                  reader.read(queryPrice(id));
                })),
        named(
            "a child session that closes before the commit",
            id ->
                writer.write(parent -> {
                  try (Session child = parent.sessionWithOptions().connection().openSession()) {
                    setPrice(id, 7).accept(child);
                    child.flush();
                  }
                  reader.read(findPrice(id));
                })));
  }

  @ParameterizedTest
  @MethodSource("listWritesOfPrice7")
  void aCommitInvalidatesEntitiesAndQueries(Consumer<Long> write) {
    assertThat(reader.readFromCache(findPrice(id))).isZero();
    assertThat(reader.readFromCache(queryPrice(id))).isZero();

    write.accept(id);

    assertThat(reader.read(findPrice(id))).isEqualTo(7);
    assertThat(reader.read(queryPrice(id))).isEqualTo(7);
    assertThat(reader.readFromCache(findPrice(id))).isEqualTo(7);
  }

  @ParameterizedTest
  @MethodSource("listWritesOfPrice7")
  void anOlderSnapshotIsNotStored(Consumer<Long> write) {
    readFromOlderSnapshot(() -> write.accept(id));
  }

  @ParameterizedTest
  @ValueSource(strings = {"*:guard", "*:generation", "*:region:*"})
  void anOlderSnapshotIsNotStoredAfterRedisEvictedMetadata(String pattern) {
    readFromOlderSnapshot(() -> {
      writer.write(setPrice(id, 7));
      listKeys(pattern).forEach(key -> redis.call("DEL", key));
    });
    // Recreates the metadata, which other tests expect.
    writer.write(session ->
        session.createNativeMutationQuery("delete from Country where 1 = 0").executeUpdate());
  }

  private void readFromOlderSnapshot(Runnable write) {
    try (Session session = reader.factory.openSession()) {
      session.beginTransaction();
      session.createQuery("select count(*) from Product", Long.class).getSingleResult();
      write.run();
      assertThat(findPrice(id).apply(session)).as("the snapshot is older").isZero();
      assertThat(queryPrice(id).apply(session)).isZero();
      session.getTransaction().commit();
    }
    assertThat(writer.read(findPrice(id))).isEqualTo(7);
    assertThat(writer.read(queryPrice(id))).isEqualTo(7);
  }

  @Test
  void aChildSessionDoesNotStoreItsParentsOlderSnapshot() {
    reader.write(parent -> {
      parent.createQuery("select count(*) from Product", Long.class).getSingleResult();
      writer.write(setPrice(id, 7));
      try (Session child = parent.sessionWithOptions().connection().openSession()) {
        assertThat(findPrice(id).apply(child)).as("the snapshot is older").isZero();
        assertThat(queryPrice(id).apply(child)).isZero();
      }
    });
    assertThat(writer.read(findPrice(id))).isEqualTo(7);
    assertThat(writer.read(queryPrice(id))).isEqualTo(7);
  }

  @Test
  void aCommitSendsNoFillOfARowThatItWrote() {
    Country country = new Country();
    country.code = "c" + id;
    writer.write(session -> session.persist(country));
    redis.call("CONFIG", "RESETSTAT");

    writer.write(session -> session.remove(session.find(Country.class, country.code)));

    // A lock and an invalidation, each for the entity's region and for the tables.
    assertThat(redis.countCommandCalls("eval") + redis.countCommandCalls("evalsha")).isEqualTo(4);
  }

  @Test
  void aBulkDeleteOfASubclassInvalidatesCollectionsOfItsSuperclass() {
    writer.write(session -> {
      Book book = new Book();
      book.id = -id;
      book.code = "book" + id;
      book.category = new Category();
      book.category.id = id;
      session.persist(book.category);
      session.persist(book);
    });
    Function<Session, Integer> countProducts =
        session -> session.find(Category.class, id).products.size();
    assertThat(reader.readFromCache(countProducts)).isOne();

    writer.write(session ->
        session.createMutationQuery("delete from Book where id = " + -id).executeUpdate());

    assertThat(reader.read(countProducts)).isZero();
  }

  @Test
  void aLostTimestampMakesResultsStale() {
    reader.readFromCache(queryPrice(id));
    writer.write(setPrice(id, 7));
    listKeys("*/tables}:guard").forEach(key -> redis.call("DEL", key));

    assertThat(reader.read(queryPrice(id))).isEqualTo(7);
    assertThat(reader.readFromCache(queryPrice(id))).isEqualTo(7);
  }

  @Test
  void aTransactionReadsItsOwnWritesAndARollbackStoresNothing() {
    writer.readFromCache(findPrice(id));
    writer.readFromCache(queryPrice(id));
    Sample inserted = new Sample();
    try (Session session = writer.factory.openSession()) {
      session.beginTransaction();
      setPrice(id, 7).accept(session);
      session.persist(inserted);
      session.flush();
      session.clear();
      assertThat(findPrice(id).apply(session)).isEqualTo(7);
      assertThat(queryPrice(id).apply(session)).isEqualTo(7);
      assertThat(session.find(Sample.class, inserted.id)).isNotNull();
      assertThat(reader.read(findPrice(id))).isZero();
      session.getTransaction().rollback();
    }
    assertThat(reader.read(findPrice(id))).isZero();
    assertThat(reader.read(queryPrice(id))).isZero();
    assertThat(reader.<Sample>read(session -> session.find(Sample.class, inserted.id))).isNull();
  }

  @Test
  void theLockHidesTheOldRowBetweenTheCommitAndTheInvalidation() {
    reader.readFromCache(findPrice(id));
    reader.readFromCache(queryPrice(id));
    List<Integer> prices = new ArrayList<>();
    writer.write(session -> {
      setPrice(id, 7).accept(session);
      session
          .getTransaction()
          .registerSynchronization(
              new Synchronization() {
                @Override
                public void beforeCompletion() {}

                @Override
                public void afterCompletion(int status) {
                  prices.add(reader.read(findPrice(id)));
                  prices.add(reader.read(queryPrice(id)));
                }
              });
    });
    assertThat(prices).containsExactly(7, 7);
  }

  @Test
  void aFillBetweenTheFlushAndTheCommitIsInvalidated() {
    writer.write(session -> {
      setPrice(id, 7).accept(session);
      session.flush();
      assertThat(reader.readFromCache(findPrice(id))).isZero();
    });
    assertThat(reader.read(findPrice(id))).isEqualTo(7);
  }

  @Test
  void aLongLivedSessionFillsAfterEachCommit() {
    try (Session session = writer.factory.openSession()) {
      for (int price = 1; price <= 3; price++) {
        session.beginTransaction();
        setPrice(id, price).accept(session);
        session.getTransaction().commit();
        session.clear();
        assertThat(findPrice(id).apply(session)).isEqualTo(price);
        assertThat(reader.readFromCache(findPrice(id))).isEqualTo(price);
      }
    }
  }

  @Test
  void naturalIdsFollowRenamesAndDeletes() {
    assertThat(reader.readFromCache(findByCode("p" + id))).contains(id);
    writer.write(session -> session.find(Product.class, id).code = "renamed {%}" + id);
    assertThat(reader.read(findByCode("p" + id))).isEmpty();
    assertThat(reader.readFromCache(findByCode("renamed {%}" + id))).contains(id);

    writer.write(session -> session.remove(session.find(Product.class, id)));
    writer.write(session -> session.persist(new Product(id)));
    assertThat(reader.read(findByCode("renamed {%}" + id))).isEmpty();
  }

  private static Function<Session, Optional<Long>> findByCode(String code) {
    return session ->
        session.bySimpleNaturalId(Product.class).loadOptional(code).map(product -> product.id);
  }

  @Test
  void collectionsFollowChangesFromEitherSide() {
    writer.write(session -> {
      Category category = new Category();
      Label label = new Label();
      category.id = id;
      label.id = id;
      session.persist(category);
      session.persist(label);
    });
    Function<Session, List<Integer>> countElements =
        session ->
            List.of(
                session.find(Category.class, id).products.size(),
                session.find(Product.class, id).notes.size(),
                session.find(Product.class, id).labels.size(),
                session.find(Label.class, id).products.size());
    assertThat(reader.readFromCache(countElements)).containsExactly(0, 0, 0, 0);

    writer.write(session -> {
      Product product = session.find(Product.class, id);
      product.notes.add("note");
      product.labels.add(session.find(Label.class, id));
      product.category = session.getReference(Category.class, id);
    });
    assertThat(reader.read(countElements)).containsExactly(1, 1, 1, 1);
    assertThat(reader.readFromCache(countElements)).containsExactly(1, 1, 1, 1);

    writer.write(session -> {
      Product product = session.find(Product.class, id);
      product.labels.clear();
      product.category = null;
    });
    assertThat(reader.read(countElements)).containsExactly(0, 1, 0, 0);
  }

  @Test
  void aNativeUpdateOfACollectionTableInvalidatesTheCollection() {
    writer.write(session -> session.find(Product.class, id).notes.add("old"));
    Function<Session, String> readNote =
        session -> session.find(Product.class, id).notes.getFirst();
    assertThat(reader.readFromCache(readNote)).isEqualTo("old");

    writer.write(session ->
        session
            .createNativeMutationQuery("update Product_notes set notes = 'new'")
            .executeUpdate());

    assertThat(reader.read(readNote)).isEqualTo("new");
  }

  @Test
  void equalCompositeIdsShareAnEntryWithTheRegionsTtl() {
    Stock stock = new Stock();
    stock.id = new StockId("north,{1}", new BigDecimal("1.00"));
    writer.write(session -> session.persist(stock));
    StockId equalId = new StockId("north,{1}", new BigDecimal("1.0"));
    reader.readFromCache(session -> session.find(Stock.class, equalId));
    assertThat(listKeys("*Stock}:entry:*"))
        .singleElement()
        .satisfies(key -> assertThat((Long) redis.call("TTL", key)).isBetween(1L, 90L));

    writer.write(session -> session.find(Stock.class, stock.id).quantity = 7);

    assertThat(reader.read(session -> session.find(Stock.class, equalId)).quantity).isEqualTo(7);
    assertThat(listKeys("*"))
        .allSatisfy(key -> assertThat((Long) redis.call("TTL", key)).isPositive());
  }

  @Test
  void readOnlyEntitiesAndSubclassesAreCached() {
    Country country = new Country();
    country.code = "x".repeat(250);
    Book book = new Book();
    book.id = -id;
    book.code = "book";
    book.title = "Title";
    writer.write(session -> List.of(country, book).forEach(session::persist));

    Function<Session, Country> findCountry = session -> session.find(Country.class, country.code);
    assertThat(reader.readFromCache(findCountry)).isNotNull();
    assertThat(reader.<Product>readFromCache(session -> session.find(Product.class, book.id)))
        .isInstanceOfSatisfying(Book.class, found -> assertThat(found.title).isEqualTo("Title"));
    writer.write(session -> session.remove(findCountry.apply(session)));
    assertThat(reader.read(findCountry)).isNull();
  }

  @Test
  void everyAttributeTypeSurvivesTheCache() {
    Sample sample = new Sample();
    writer.write(session -> session.persist(sample));
    Function<Session, Sample> find = session -> session.find(Sample.class, sample.id);
    Sample loaded = writer.read(find);
    Function<Session, Sample> query =
        session ->
            session
                .createQuery("from Sample where unit = :unit and id = :id", Sample.class)
                .setParameter("unit", sample.unit)
                .setParameter("id", sample.id)
                .setCacheable(true)
                .getSingleResult();

    assertThat(reader.readFromCache(find)).usingRecursiveComparison().isEqualTo(loaded);
    assertThat(reader.readFromCache(query)).usingRecursiveComparison().isEqualTo(loaded);
  }

  @Test
  void nativeQueriesAreCachedByTheirParameters() {
    Function<Long, Function<Session, List<Object[]>>> query =
        productId ->
            session ->
                session
                    .createNativeQuery(
                        "select code, price from Product where id = ?", Object[].class)
                    .addSynchronizedQuerySpace("PRODUCT")
                    .setParameter(1, productId)
                    .setCacheable(true)
                    .getResultList();
    assertThat(reader.readFromCache(query.apply(id))).containsExactly(new Object[] {"p" + id, 0});
    assertThat(reader.read(query.apply(0L))).isEmpty();

    writer.write(setPrice(id, 7));

    assertThat(reader.read(query.apply(id))).containsExactly(new Object[] {"p" + id, 7});
  }

  @Test
  void evictionsReachOtherNodes() {
    var cache = writer.factory.getCache();
    for (Runnable eviction :
        List.<Runnable>of(
            () -> cache.evict(Product.class, id),
            () -> cache.evict(Product.class),
            cache::evictAllRegions)) {
      reader.readFromCache(findPrice(id));
      assertThat(cache.contains(Product.class, id)).isTrue();
      eviction.run();
      assertThat(reader.factory.getCache().contains(Product.class, id)).isFalse();
    }
  }

  @Test
  void aCorruptEntryIsAMiss() {
    reader.readFromCache(findPrice(id));
    String key = listKeys("*/entity/*Product}:entry:" + id).getFirst();
    redis.call("SETRANGE", key, "41", "zzzz"); // The length of the first array.

    assertThat(reader.countStatements(() -> reader.read(findPrice(id)))).isOne();
    assertThat(reader.readFromCache(findPrice(id))).isZero();
  }

  private static List<String> listKeys(String pattern) {
    return ((List<?>) redis.call("KEYS", pattern)).stream().map(String.class::cast).toList();
  }
}
