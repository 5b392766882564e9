package io.keyway.redis.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What valkey-benchmark, written in C and with no threads to wake, gets from the same server. */
final class ServerLimit {
  private ServerLimit() {}

  /** Operations a second with as many commands in flight as the row has, if it can be imitated. */
  static OptionalDouble measure(RowResult result, URI url, Options options) throws IOException {
    Row row = result.row;
    List<String> work = row.workload.asBenchmarkArguments();
    Optional<Path> program = findProgram();
    Optional<ClientVariant> fastest = result.best(Metric.THROUGHPUT, variant -> true);
    boolean plain =
        url.getScheme().equals("redis")
            && url.getQuery() == null
            && !row.busyCores
            && row.backgroundWorkload == null;
    if (!plain || work.isEmpty() || program.isEmpty() || fastest.isEmpty()) {
      return OptionalDouble.empty();
    }
    int sockets = row.workload.batch() > 1 ? row.threads : 1;
    int inFlight = row.threads * row.workload.batch();
    double operationsPerTrial =
        result.median(fastest.get(), Metric.THROUGHPUT) * options.length().toMillis() / 1000;
    List<String> command =
        new ArrayList<>(
            List.of(
                program.get().toString(),
                "--csv",
                "-h",
                url.getHost(),
                "-p",
                "" + url.getPort(),
                "-c",
                "" + sockets,
                "-P",
                "" + inFlight / sockets,
                "-n",
                "" + (long) Math.ceil(1 + operationsPerTrial / inFlight) * inFlight));
    command.addAll(work);
    return OptionalDouble.of(
        readRate(new ProcessBuilder(command).redirectErrorStream(true).start()));
  }

  private static double readRate(Process process) throws IOException {
    process
        .onExit()
        .completeOnTimeout(process, 60, TimeUnit.SECONDS)
        .join()
        .toHandle()
        .destroyForcibly();
    List<String> lines = process.inputReader(UTF_8).lines().toList();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException("valkey-benchmark failed: " + lines);
    }
    // The last line reads "GET key","12345.67",...
    String rate = lines.getLast().split("\"", -1)[3];
    return rate.equals("inf") ? Double.NaN : Double.parseDouble(rate);
  }

  /** Looks beside the server that was named, and then on the PATH. */
  private static Optional<Path> findProgram() {
    Path server = Path.of(System.getProperty("redis.server", "valkey-server")).toAbsolutePath();
    Stream<Path> onPath =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1)).map(Path::of);
    return Stream.concat(Stream.ofNullable(server.getParent()), onPath)
        .flatMap(
            directory -> Stream.of("valkey-benchmark", "redis-benchmark").map(directory::resolve))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
