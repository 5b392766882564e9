package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.Workload.Operation;
import io.keyway.redis.benchmarks.clients.Client;
import io.keyway.redis.benchmarks.clients.Setup;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The JVM of one client variant. It runs the trials that arrive on its input, and is idle in
 * between.
 */
public final class Worker {
  private Worker() {}

  /** Takes the file of the certificate authority. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path authority = Path.of(arguments[0]);
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      Trial trial = MessageCodec.decode(line, Trial.class);
      System.out.println(
          MessageCodec.encode(run(trial, authority, null, UnaryOperator.identity())));
    }
    // Some clients leave threads behind that would keep the JVM alive.
    System.exit(0);
  }

  /** Runs a trial in this JVM, making each call to the client by way of {@code route}. */
  @SuppressWarnings("CatchAndPrintStackTrace") // The stack trace goes to the console.
  static Trial.Outcome run(
      Trial trial,
      Path authority,
      Setup.@Nullable Injected injected,
      UnaryOperator<Operation> route)
      throws InterruptedException {
    Row row = Rows.named(trial.row());
    int callers = row.threads + (row.backgroundWorkload == null ? 0 : 1);
    Setup setup = new Setup(trial.url(), callers, authority, injected);
    try {
      return new LoadGenerator(row, trial, route).run(() -> trial.variant().open(setup));
    } catch (Client.Unsupported e) {
      return new Trial.Skipped();
    } catch (RuntimeException e) {
      e.printStackTrace();
      return new Trial.Failed(e.toString());
    }
  }
}
