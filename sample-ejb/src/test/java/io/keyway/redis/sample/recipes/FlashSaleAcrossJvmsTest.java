package io.keyway.redis.sample.recipes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.sample.recipes.FlashSale.Outcome;
import io.keyway.redis.sample.recipes.FlashSale.Status;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("crashes")
class FlashSaleAcrossJvmsTest extends RecipeTest {
  private static final int BUYERS_PER_JVM = 5_000;
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  @TempDir Path output;
  private final List<Process> jvms = new ArrayList<>();

  @AfterEach
  void endTheJvms() {
    jvms.forEach(Process::destroyForcibly);
  }

  @Test
  void tenThousandBuyersFromTwoJvmsBuyExactlyAHundredItems() throws Exception {
    FlashSale sale = new FlashSale(redis);
    sale.open("s", 100, 1, Duration.ofHours(1));
    startJvm("a");
    startJvm("b");
    await().atMost(TIMEOUT).until(() -> "2".equals(redis.get("ready")));

    redis.rpush("go", List.of("a", "b"));

    for (Process jvm : jvms) {
      assertThat(jvm.waitFor()).isZero();
    }
    List<String> outcomes = new ArrayList<>(Files.readAllLines(output.resolve("a")));
    outcomes.addAll(Files.readAllLines(output.resolve("b")));
    assertThat(outcomes.stream().collect(groupingBy(outcome -> outcome, counting())))
        .isEqualTo(Map.of("BOUGHT", 100L, "SOLD_OUT", 9_900L));
    assertThat(sale.status("s", "nobody")).contains(new Status(100, 0, 1, 0));
    assertThat(redis.hkeys("shop:sale:s")).filteredOn(f -> f.startsWith("buyer:")).hasSize(100);
  }

  private void startJvm(String name) throws IOException {
    jvms.add(
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Buyers.class.getName(),
                topology.url(),
                name,
                output.resolve(name).toString())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.INHERIT)
            .start());
  }

  /** One JVM's buyers. Takes the URL, a name, and the file for their outcomes. */
  static final class Buyers {
    private Buyers() {}

    public static void main(String[] args) throws IOException {
      try (RedisClient client = RedisClient.create(args[0])) {
        FlashSale sale = new FlashSale(client.redis());
        // Warmed up, or one JVM could buy everything while the other still loads its classes.
        ConcurrentCallers.of(500, i -> sale.buy("none", "", ""));
        client.redis().incr("ready");
        requireNonNull(client.redis().blpop(TIMEOUT, List.of("go")), "no signal to start");

        List<Outcome> outcomes =
            ConcurrentCallers.of(BUYERS_PER_JVM, i -> sale.buy("s", args[1] + i, args[1] + i));

        Files.write(Path.of(args[2]), outcomes.stream().map(Outcome::name).toList());
      }
    }
  }
}
