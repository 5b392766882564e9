package io.keyway.redis.sample.recipes;

import static io.keyway.redis.sample.recipes.FlashSale.Outcome.BOUGHT;
import static io.keyway.redis.sample.recipes.FlashSale.Outcome.CLOSED;
import static io.keyway.redis.sample.recipes.FlashSale.Outcome.ID_SPENT;
import static io.keyway.redis.sample.recipes.FlashSale.Outcome.LIMIT_REACHED;
import static io.keyway.redis.sample.recipes.FlashSale.Outcome.SOLD_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.sample.recipes.FlashSale.Status;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FlashSaleTest extends RecipeTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private FlashSale sale;

  @BeforeEach
  void openWithTenItemsAndTwoEach() {
    sale = new FlashSale(redis);
    assertThat(sale.open("s", 10, 2, HOUR)).isTrue();
  }

  @Test
  void concurrentBuyersBuyExactlyTheStock() {
    var outcomes = ConcurrentCallers.of(200, i -> sale.buy("s", "buyer" + i, "p" + i));

    assertThat(outcomes).containsOnly(BOUGHT, SOLD_OUT).filteredOn(BOUGHT::equals).hasSize(10);
    assertThat(sale.status("s", "nobody")).contains(new Status(10, 0, 2, 0));
    assertEveryKeyExpires();
  }

  @Test
  void aBuyerWithManyTabsGetsOnlyTheLimit() {
    var outcomes = ConcurrentCallers.of(50, i -> sale.buy("s", SPECIAL_CHARACTERS_NAME, "p" + i));

    assertThat(outcomes).containsOnly(BOUGHT, LIMIT_REACHED).filteredOn(BOUGHT::equals).hasSize(2);
    assertThat(sale.status("s", SPECIAL_CHARACTERS_NAME)).contains(new Status(10, 8, 2, 2));
  }

  @Test
  void aRepeatedPurchaseTakesOneItemAndOnlyForItsBuyer() {
    assertThat(ConcurrentCallers.of(20, i -> sale.buy("s", "a", "p"))).containsOnly(BOUGHT);

    assertThat(sale.buy("s", "b", "p")).isEqualTo(ID_SPENT);
    assertThat(sale.status("s", "a")).contains(new Status(10, 9, 2, 1));
  }

  @Test
  void anItemIsGivenBackOnceAndFreesTheBuyersLimit() {
    sale.buy("s", "a", "first");
    sale.buy("s", "a", "second");

    assertThat(ConcurrentCallers.of(20, i -> sale.giveBack("s", "first"))).containsOnlyOnce(true);

    assertThat(sale.status("s", "a")).contains(new Status(10, 9, 2, 1));
    assertThat(sale.buy("s", "a", "first")).isEqualTo(ID_SPENT);
    assertThat(sale.buy("s", "a", "third")).isEqualTo(BOUGHT);
  }

  @Test
  void aPurchaseThatItsGiveBackOvertookBuysNothing() {
    assertThat(sale.giveBack("s", "late")).isFalse();

    assertThat(sale.buy("s", "a", "late")).isEqualTo(ID_SPENT);
    assertThat(sale.status("s", "a")).contains(new Status(10, 10, 2, 0));
  }

  @Test
  void openingARunningSaleDoesNotRestockIt() {
    sale.buy("s", "a", "p");

    assertThat(sale.open("s", 10, 2, HOUR)).isFalse();
    assertThat(sale.status("s", "a")).contains(new Status(10, 9, 2, 1));
  }

  @Test
  void anEndedSaleStaysEnded() {
    sale.buy("s", "a", "p");
    sale.close("s");
    sale.open("brief", 1, 1, Duration.ofMillis(1));
    await().until(() -> sale.status("brief", "a").isEmpty());

    assertThat(sale.giveBack("s", "p")).isFalse();
    assertThat(sale.buy("brief", "a", "q")).isEqualTo(CLOSED);
    assertThat(redis.keys("*")).isEmpty();
  }

  @Test
  void termsMustBePositive() {
    assertThatIllegalArgumentException().isThrownBy(() -> sale.open("t", -1, 1, HOUR));
    assertThatIllegalArgumentException().isThrownBy(() -> sale.open("t", 1, 0, HOUR));
    assertThatIllegalArgumentException().isThrownBy(() -> sale.open("t", 1, 1, Duration.ZERO));
  }
}
