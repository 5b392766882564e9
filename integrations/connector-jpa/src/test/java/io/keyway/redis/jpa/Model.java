package io.keyway.redis.jpa;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Cacheable;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;

/** The entities of the tests. */
final class Model {
  static final Class<?>[] CLASSES = {
    Product.class, Book.class, Category.class, Label.class, Stock.class, Country.class, Sample.class
  };

  private Model() {}

  @Entity(name = "Product")
  @Cacheable
  @NaturalIdCache
  static class Product {
    @Id long id;

    @NaturalId(mutable = true)
    String code;

    int price;

    @ManyToOne(fetch = FetchType.LAZY)
    Category category;

    @ManyToMany
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Label> labels = new HashSet<>();

    @ElementCollection
    @Cache(usage = CacheConcurrencyStrategy.NONSTRICT_READ_WRITE)
    List<String> notes = new ArrayList<>();

    Product() {}

    Product(long id) {
      this.id = id;
      this.code = "p" + id;
    }
  }

  @Entity(name = "Book")
  static class Book extends Product {
    String title;
  }

  @Entity(name = "Category")
  @Cacheable
  static class Category {
    @Id long id;

    @OneToMany(mappedBy = "category")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    List<Product> products = new ArrayList<>();
  }

  @Entity(name = "Label")
  @Cacheable
  static class Label {
    @Id long id;

    @ManyToMany(mappedBy = "labels")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Product> products = new HashSet<>();
  }

  @Embeddable
  record StockId(String warehouse, BigDecimal shelf) implements Serializable {}

  @Entity(name = "Stock")
  @Cache(usage = CacheConcurrencyStrategy.NONSTRICT_READ_WRITE, region = "stock")
  static class Stock {
    @EmbeddedId StockId id;
    int quantity;
  }

  @Entity(name = "Country")
  @Cache(usage = CacheConcurrencyStrategy.READ_ONLY)
  static class Country {
    @Id String code;
  }

  record Weight(int grams) implements Serializable {}

  public static class WeightConverter implements AttributeConverter<Weight, Integer> {
    @Override
    public Integer convertToDatabaseColumn(Weight weight) {
      return weight == null ? null : weight.grams();
    }

    @Override
    public Weight convertToEntityAttribute(Integer grams) {
      return grams == null ? null : new Weight(grams);
    }
  }

  @Embeddable
  record Address(String street, Integer floor) {}

  @Entity(name = "Sample")
  @Cacheable
  @SuppressWarnings("JavaUtilDate")
  static class Sample {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    String text = "naïve \uD83D\uDE00";
    String unpaired = "a\uD83D";
    String absent;
    byte[] bytes = {0, -1};
    short shortValue = -2;
    byte byteValue = -3;
    char charValue = 'é';
    float floatValue = 1.5f;
    double doubleValue = -2.25;
    boolean flag = true;
    BigDecimal amount = new BigDecimal("12.50");
    BigInteger large = BigInteger.TEN.pow(30);
    UUID uuid = new UUID(1, 2);
    Instant instant = Instant.ofEpochSecond(-5, 123_000);
    LocalDate localDate = LocalDate.of(2020, 2, 29);
    LocalTime timeOfDay = LocalTime.of(1, 2, 3);
    LocalDateTime localDateTime = LocalDateTime.of(1969, 1, 2, 3, 4, 5, 6000);
    OffsetDateTime offsetDateTime = localDateTime.atOffset(ZoneOffset.ofHours(2));
    Duration duration = Duration.ofSeconds(90);
    Date legacyDate = new Date(1234);
    ChronoUnit unit = ChronoUnit.DAYS;
    String[] tags = {"a", "b"};
    @Embedded Address address = new Address("Main", null);

    @Convert(converter = WeightConverter.class)
    Weight weight = new Weight(7);
  }
}
