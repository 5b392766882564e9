package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line. */
@Command(
    name = "support/benchmarks/run",
    sortOptions = false,
    description =
        "Compares Keyway with other Java clients. 'run codec' and 'run linear' run the JMH benchmarks.")
final class Options {
  /** The module's build directory. */
  static final Path TARGET = Path.of(System.getProperty("benchmarks.target", "target"));

  private static final Duration SMOKE_LENGTH = Duration.ofMillis(30);
  private static final int SMOKE_ROUNDS = 1;

  @Option(
      names = "--rows",
      split = ",",
      paramLabel = "ROW",
      description = "Rows by name (get-64) or by its start (get, wildfly). Default: all.")
  List<String> rows = new ArrayList<>();

  @Option(
      names = "--clients",
      split = ",",
      paramLabel = "CLIENT",
      description =
          "Any of ${COMPLETION-CANDIDATES}. Default: those of each row, and peers far behind sit out later rounds.")
  List<ClientVariant> clients = new ArrayList<>();

  @Option(
      names = "--rounds",
      description = "Trials for each client in each row. Default: ${DEFAULT-VALUE}.")
  int rounds = 5;

  @Option(names = "--seconds", description = "Measured time of a trial. Default: ${DEFAULT-VALUE}.")
  double seconds = 2;

  @Option(
      names = "--warmup",
      paramLabel = "<seconds>",
      description =
          "Warm-up before a client's first trial of a row: four times this in a new JVM, twelve times in a new WildFly, and a third in later rounds. In WildFly it goes on until the compiler is quiet. Default: ${DEFAULT-VALUE}.")
  double warmUpSeconds = 1.5;

  @Option(
      names = "--jvm",
      paramLabel = "FLAG",
      description =
          "A flag for the clients' JVMs, in which {client} becomes the client's name, or in WildFly its library's. Repeatable.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(
      names = "--server",
      paramLabel = "FILE",
      description =
          "The server program. Default: valkey-server or redis-server on the PATH, else an embedded Redis.")
  @Nullable Path server;

  @Option(
      names = "--output",
      paramLabel = "DIRECTORY",
      description = "Where results.md and results.svg go. Default: ${DEFAULT-VALUE}.")
  Path output = TARGET.resolve("results");

  @Option(
      names = "--smoke",
      description = "Only checks that everything runs: brief rounds with no warm-up.")
  boolean smoke;

  @Option(names = "--list", description = "Lists the rows.")
  boolean list;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  /** Throws an {@link IllegalArgumentException} that says what is wrong, if anything is. */
  void validate() {
    if (rounds < 1 || seconds <= 0 || warmUpSeconds < 0) {
      throw new IllegalArgumentException(
          "--rounds and --seconds must be positive, and --warmup not negative");
    }
    for (String selector : rows) {
      if (Rows.ALL.stream().noneMatch(row -> selects(selector, row))) {
        throw new IllegalArgumentException("No row '" + selector + "'; see --list");
      }
    }
  }

  List<Row> selectedRows() {
    return Rows.ALL.stream()
        .filter(row -> rows.isEmpty() || rows.stream().anyMatch(selector -> selects(selector, row)))
        .toList();
  }

  List<ClientVariant> selectVariants(Row row) {
    // Keyway's other interfaces differ from the typed one only in the rows that name them.
    return (clients.isEmpty() ? row.variants : clients)
        .stream()
            .distinct()
            .filter(client -> client.isPeer() || row.variants.contains(client))
            .toList();
  }

  /** The flags of a JVM that runs the client with this name. */
  List<String> jvmFlags(String client) {
    return Stream.concat(
            Stream.of("-Xms512m", "-Xmx512m", "--enable-native-access=ALL-UNNAMED"),
            jvmFlags.stream().map(flag -> flag.replace("{client}", client)))
        .toList();
  }

  boolean keepsAllPeers() {
    return !clients.isEmpty();
  }

  int rounds() {
    return smoke ? SMOKE_ROUNDS : rounds;
  }

  Duration length() {
    return smoke ? SMOKE_LENGTH : Duration.ofMillis(Math.round(seconds * 1000));
  }

  Duration warmUp() {
    return smoke ? Duration.ZERO : Duration.ofMillis(Math.round(warmUpSeconds * 1000));
  }

  private static boolean selects(String selector, Row row) {
    return row.name.equals(selector) || row.name.startsWith(selector + "-");
  }
}
