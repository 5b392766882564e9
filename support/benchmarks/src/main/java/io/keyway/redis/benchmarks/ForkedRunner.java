package io.keyway.redis.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.fixtures.Certificates;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs trials in a {@link Worker} JVM, which starts on demand and is replaced after a failure. */
final class ForkedRunner implements Runner {
  private final List<String> command = new ArrayList<>();
  private @Nullable Process worker;

  ForkedRunner(List<String> jvmFlags) {
    Collections.addAll(
        command,
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Djavax.net.ssl.trustStore=" + Certificates.trustStore("JKS"),
        "-cp",
        System.getProperty("java.class.path"));
    command.addAll(jvmFlags);
    Collections.addAll(command, Worker.class.getName(), Certificates.authority().toString());
  }

  @Override
  public boolean isCold() {
    return worker == null;
  }

  @Override
  public int coldWarmUpFactor() {
    return 4;
  }

  @Override
  public Trial.Outcome run(Trial trial) {
    Trial.Outcome outcome;
    try {
      if (worker == null) {
        worker = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      }
      outcome = exchange(worker, trial);
    } catch (IOException e) {
      outcome = new Trial.Failed(e.toString());
    }
    if (outcome instanceof Trial.Failed) {
      close();
    }
    return outcome;
  }

  @Override
  public void close() {
    if (worker != null) {
      // An orderly exit lets a profiler write its recording.
      CompletableFuture<?> watchdog = killAfter(worker, OVERRUN_TIMEOUT);
      try (BufferedReader output = worker.inputReader(UTF_8)) {
        worker.getOutputStream().close();
        output.lines().forEach(System.err::println);
      } catch (IOException _) {
        worker.destroyForcibly();
      }
      worker.onExit().join();
      watchdog.cancel(false);
      worker = null;
    }
  }

  private static Trial.Outcome exchange(Process worker, Trial trial) throws IOException {
    CompletableFuture<?> watchdog =
        killAfter(worker, OVERRUN_TIMEOUT.plus(trial.warmUp()).plus(trial.length()));
    try {
      worker.outputWriter(UTF_8).append(MessageCodec.encode(trial)).append('\n').flush();
      BufferedReader output = worker.inputReader(UTF_8);
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (MessageCodec.isMessage(line)) {
          return MessageCodec.decode(line, Trial.Outcome.class);
        }
        System.err.println(line);
      }
      throw new EOFException("The JVM exited, or hung and was killed");
    } finally {
      watchdog.cancel(false);
    }
  }

  private static CompletableFuture<?> killAfter(Process process, Duration time) {
    return CompletableFuture.runAsync(
        process.toHandle()::destroyForcibly,
        CompletableFuture.delayedExecutor(time.toMillis(), TimeUnit.MILLISECONDS));
  }
}
