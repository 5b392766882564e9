package io.keyway.redis.benchmarks;

import io.keyway.redis.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;

/** The entry point. It fails if a client does; a missed target only shows in the report. */
public final class Benchmarks {
  private Benchmarks() {}

  /** Runs the rows that the arguments select. See {@code --help}. */
  public static void main(String[] arguments) throws IOException {
    Options options = new Options();
    CommandLine commandLine = new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true);
    try {
      commandLine.parseArgs(arguments);
      options.validate();
    } catch (CommandLine.ParameterException | IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
    if (options.help) {
      commandLine.usage(System.out);
    } else if (options.list) {
      options.selectedRows().forEach(row -> System.out.printf("%-20s %s%n", row.name, row.title()));
    } else {
      System.exit(compare(options) ? 0 : 1);
    }
  }

  private static boolean compare(Options options) throws IOException {
    if (options.server != null) {
      System.setProperty("redis.server", options.server.toString());
    }
    String conditions = describeConditions(options);
    System.err.println(conditions);
    Files.createDirectories(options.output);
    List<RowResult> results = new ArrayList<>();
    try (Comparison comparison = new Comparison(options)) {
      for (Row row : options.selectedRows()) {
        results.add(comparison.run(row));
        // After each row, so that an interrupted run leaves what it had.
        Files.writeString(
            options.output.resolve("results.md"), MarkdownReport.of(conditions, results));
        Files.writeString(options.output.resolve("results.svg"), SvgChart.of(results));
      }
    }
    System.out.print(MarkdownReport.of(conditions, results));
    System.err.println("Wrote results.md and results.svg in " + options.output);
    return results.stream().allMatch(result -> result.failures.isEmpty());
  }

  private static String describeConditions(Options options) {
    if (options.smoke) {
      return "A smoke run: the figures mean nothing.";
    }
    try (RedisServer server = RedisServer.start()) {
      String product = server.isValkey() ? "Valkey" : "Redis";
      return String.format(
          Locale.ROOT,
          "%s %s on loopback; Java %s; %s on %s, %d cores. Medians of up to %d rounds of %s s.",
          product,
          server.info("server").get(product.toLowerCase(Locale.ROOT) + "_version"),
          Runtime.version(),
          System.getProperty("os.name"),
          System.getProperty("os.arch"),
          Runtime.getRuntime().availableProcessors(),
          options.rounds(),
          options.seconds);
    }
  }
}
