package io.keyway.redis.cdi.coordination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.cdi.Locked;
import io.keyway.redis.cdi.RateLimit;
import io.keyway.redis.cdi.RunOnce;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DefinitionsTest {
  record Seat(String row, int number) {}

  /** Like MicroProfile Fault Tolerance's, whose interceptor runs inside that of {@link Locked}. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Asynchronous {}

  interface Creating<T> {
    @POST
    @RateLimit(limit = 5, period = "1m")
    void create(T entity, T[] others);
  }

  interface Storing<E> extends Creating<E> {}

  interface Seats extends Storing<Seat> {
    @Override
    void create(Seat entity, Seat[] others);

    @POST
    void create(String row, String[] others);

    @RateLimit(limit = 5, period = "1m")
    void create();
  }

  interface Examples {
    @Locked
    @Asynchronous
    Future<String> lockBeforeThreadSwitch();

    @Locked
    @jakarta.enterprise.concurrent.Asynchronous
    CompletableFuture<String> lockAfterThreadSwitch();

    @Locked(value = "seat", maxWait = "0s")
    void book(String customer, @Locked.Key Seat seat, @Locked.Key LocalDate date);

    @Locked
    void lockByList(@Locked.Key List<String> ids);

    @Locked
    CompletableFuture<String> lockStage();

    @Locked(leaseTime = "30")
    void lockWithoutUnit();

    @RunOnce
    void runWithoutTimer();

    @GET
    @RateLimit(name = "search", limit = 5, period = "1m")
    String search();

    @GET
    @RateLimit(limit = 10_001, period = "1m")
    String exceedWindow();

    @RateLimit(limit = 5, period = "1m")
    String limitWithoutResource();
  }

  @AfterEach
  void clearOverride() {
    System.clearProperty("keyway.rateLimit.search.limit");
  }

  @Test
  void aLockIsNamedByItsKeyParameters() {
    Object[] arguments = {"ann", new Seat("A", 7), LocalDate.of(2030, 1, 2)};

    assertThat(LockDefinition.parse(findMethod("book")).buildLockName(arguments))
        .isEqualTo("seat:~(A:7~):2030-01-02");
  }

  @Test
  void distinctKeysStayDistinctAndBounded() {
    String longText = "x".repeat(100_000);
    List<String> keys =
        Stream.of(
                Stream.of("a:b", "c"),
                Stream.of("a", "b:c"),
                Stream.of("a~", "b", "c"),
                Stream.of("~null"),
                Stream.of((String) null),
                Stream.of("null"),
                Stream.of(longText + "\ud800"),
                Stream.of(longText + "\ud801"))
            .map(KeyText::format)
            .toList();

    assertThat(keys).doesNotHaveDuplicates().allMatch(key -> key.length() <= 130);
    assertThat(KeyText.format(Stream.of(new BigDecimal("1.50")))).isEqualTo("1.5");
  }

  @Test
  void anIpv6ClientIsItsPrefix() {
    assertThat(
            Stream.of("2001:db8:0:1::1", "[2001:db8:0:1:ffff::2]", "2001:db8:0:1::3%eth9")
                .map(ClientKeys::normalizeAddress))
        .containsOnly("20010db800000001/64");
    assertThat(ClientKeys.normalizeAddress("::ffff:192.0.2.1")).isEqualTo("192.0.2.1");
    assertThat(ClientKeys.normalizeAddress("unknown")).isEqualTo("unknown");
  }

  @Test
  void aSettingOverridesTheAnnotationAndAnInvalidOneIsNamed() {
    System.setProperty("keyway.rateLimit.search.limit", " 7 ");
    assertThat(LimitDefinition.find(findMethod("search")).orElseThrow().limit()).isEqualTo(7);

    System.setProperty("keyway.rateLimit.search.limit", "0");
    assertThatThrownBy(() -> LimitDefinition.find(findMethod("search")))
        .hasMessageEndingWith(
            "Examples.search: keyway.rateLimit.search.limit must be an integer from 1 to 10000");
  }

  @Test
  void anAnnotationThatCannotWorkIsRejectedByName() {
    assertThatThrownBy(() -> LockDefinition.parse(findMethod("lockByList")))
        .hasMessageContainingAll("lockByList", "java.util.List");
    assertThatThrownBy(() -> LockDefinition.parse(findMethod("lockStage")))
        .hasMessageContainingAll("lockStage", "returned stage");
    assertThatThrownBy(() -> LockDefinition.parse(findMethod("lockWithoutUnit")))
        .hasMessageContaining("lockWithoutUnit: leaseTime must be a positive duration with a unit");
    assertThatThrownBy(() -> JobDefinition.parse(findMethod("runWithoutTimer")))
        .hasMessageContaining("runWithoutTimer: it must be a timer method");
    assertThatThrownBy(() -> LimitDefinition.find(findMethod("exceedWindow")))
        .hasMessageContaining("exceedWindow: limit must be");
    assertThatThrownBy(() ->
            LimitDefinition.findAll(
                Examples.class, List.of(findMethod("limitWithoutResource").method())))
        .hasMessageContaining("limitWithoutResource: it must be a REST resource method");
  }

  @Test
  void aLimitOnAGenericDeclarationAppliesToItsOverrideOnly() throws Exception {
    var override =
        new BeanMethod(Seats.class, Seats.class.getMethod("create", Seat.class, Seat[].class));
    var overload =
        new BeanMethod(Seats.class, Seats.class.getMethod("create", String.class, String[].class));

    assertThat(LimitDefinition.find(override)).isPresent();
    assertThat(LimitDefinition.find(overload)).isEmpty();
  }

  @Test
  void aLimitOnAnOverloadOfAResourceMethodIsRejected() {
    assertThatThrownBy(
            () -> LimitDefinition.findAll(Seats.class, List.of(Seats.class.getMethod("create"))))
        .hasMessageContaining("create: it must be a REST resource method");
  }

  @Test
  void anAsynchronousMethodIsLockedOnlyIfTheInterceptorRunsOnItsThread() {
    assertThat(LockDefinition.parse(findMethod("lockAfterThreadSwitch")).keyIndexes()).isEmpty();
    assertThatThrownBy(() -> LockDefinition.parse(findMethod("lockBeforeThreadSwitch")))
        .hasMessageContainingAll("lockBeforeThreadSwitch", "before the method runs");
  }

  private static BeanMethod findMethod(String name) {
    return new BeanMethod(
        Examples.class,
        Stream.of(Examples.class.getMethods())
            .filter(method -> method.getName().equals(name))
            .findAny()
            .orElseThrow());
  }
}
