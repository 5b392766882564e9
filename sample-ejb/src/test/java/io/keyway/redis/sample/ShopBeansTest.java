package io.keyway.redis.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.test.KeywayExtension;
import io.keyway.redis.test.RedisTestKit;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The shop's beans without a container. */
class ShopBeansTest {
  private static final CartId CART = new CartId("ann");

  @AutoClose private static final RedisServer SERVER = RedisServer.start();

  @RegisterExtension final KeywayExtension keyway = KeywayExtension.flushingDatabase(SERVER.url());

  private OrderProcessor processor;
  private Carts carts;
  private Catalogue catalogue;
  private Orders orders;

  @BeforeEach
  void createBeans(RedisTestKit kit) {
    carts = kit.inject(new Carts());
    catalogue = kit.inject(new Catalogue());
    orders = kit.inject(new Orders());
    processor = kit.inject(new OrderProcessor(), orders);
  }

  @Test
  void visitsAreCounted(RedisTestKit kit) {
    Visits visits = kit.inject(new Visits());

    assertThat(List.of(visits.count(), visits.count())).containsExactly(1L, 2L);
  }

  @Test
  void aCartIsPricedAndExpires() {
    carts.setQuantity(CART, "padlock", 2);
    carts.setQuantity(CART, "key-ring", 1);
    carts.setQuantity(CART, "key-ring", 0);

    assertThat(carts.find(CART).totalCents()).isEqualTo(2900);
    assertThat(SERVER.call("TTL", Keys.cart(CART))).isNotEqualTo(-1L);
    assertThatThrownBy(() -> carts.setQuantity(CART, "padlock", 100))
        .isInstanceOf(RequestRejectedException.class);
  }

  @Test
  void aCheckoutTakesTheStockAndNeverMoreThanThereIs(RedisTestKit kit) {
    Order order = kit.callAndCommit(this::buyTwoSkeletonKeys);

    assertThat(orders.recent()).containsExactly(order);
    assertThat(carts.find(CART).lines()).isEmpty();
    assertThatThrownBy(this::buyTwoSkeletonKeys).hasMessageContaining("we have 1");
    catalogue.restock();
    assertThat(catalogue.products()).isEqualTo(Catalogue.OPENING_STOCK);
  }

  @Test
  void aPaidOrderIsShippedAndItsTimeoutIsCancelled(RedisTestKit kit) {
    orders.pay(buyTwoSkeletonKeys().number());
    kit.moveDelayedMessages(Keys.ORDER_EVENTS);

    assertThat(kit.listEntries(Keys.ORDER_EVENTS)).hasSize(1).allSatisfy(processor::onMessage);

    assertThat(orders.recent().getFirst().status()).isEqualTo(Order.Status.SHIPPED);
  }

  @Test
  void anOverdueOrderReturnsItsStockOnceEvenIfItsMessageIsRedelivered(RedisTestKit kit) {
    buyTwoSkeletonKeys();
    kit.moveDelayedMessages(Keys.ORDER_EVENTS);
    StreamMessage timeout = kit.listEntries(Keys.ORDER_EVENTS).getFirst();

    processor.onMessage(timeout);
    buyTwoSkeletonKeys();
    processor.onMessage(timeout);

    assertThat(orders.recent())
        .extracting(Order::status)
        .containsExactly(Order.Status.UNPAID, Order.Status.CANCELLED);
    assertThat(catalogue.products().getLast().stock()).isOne();
  }

  private Order buyTwoSkeletonKeys() {
    carts.setQuantity(CART, "skeleton-key", 2);
    return orders.checkOut(CART, "Ann");
  }
}
