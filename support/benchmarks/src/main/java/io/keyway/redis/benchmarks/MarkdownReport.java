package io.keyway.redis.benchmarks;

import static io.keyway.redis.benchmarks.Metric.THROUGHPUT;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Keyway against its targets, followed by every figure of every row. */
final class MarkdownReport {
  private static final String ABSENT = "-";

  private final StringBuilder text = new StringBuilder();

  private MarkdownReport() {}

  static String of(String conditions, List<RowResult> results) {
    MarkdownReport report = new MarkdownReport();
    report.text.append(conditions).append("\n\n");
    report.appendHeading(
        List.of("Work", "Figure", "Keyway", "Best peer", "Ratio", "Target", "valkey-benchmark"));
    results.forEach(report::appendSummary);
    results.forEach(report::appendDetails);
    return report.text.toString();
  }

  private void appendSummary(RowResult result) {
    if (result.row.targets.isEmpty()) {
      appendSummaryLine(result, new Target(result.row.getMainMetric(), 1, null), false);
    }
    result.row.targets.forEach(target -> appendSummaryLine(result, target, true));
  }

  private void appendSummaryLine(RowResult result, Target target, boolean binding) {
    Metric metric = target.metric();
    Optional<ClientVariant> peer = result.best(metric, target::compares);
    double ratio =
        peer.map(best -> result.ratio(result.row.subject, best, metric)).orElse(Double.NaN);
    appendLine(
        List.of(
            result.row.title(),
            metric.heading(),
            formatValue(metric, result.median(result.row.subject, metric)),
            peer.map(best -> formatValue(metric, result.median(best, metric)) + " (" + best + ")")
                .orElse(ABSENT),
            formatRatio(ratio),
            binding
                ? formatTargetResult(
                    target, target.absolute() ? result.median(result.row.subject, metric) : ratio)
                : ABSENT,
            metric == THROUGHPUT ? formatValue(metric, result.limit.orElse(Double.NaN)) : ABSENT));
  }

  private void appendDetails(RowResult result) {
    text.append("\n### ")
        .append(result.row.title())
        .append(" (`")
        .append(result.row.name)
        .append("`)\n\n");
    List<Metric> metrics =
        Stream.of(Metric.values())
            .filter(metric ->
                result.rounds.keySet().stream()
                    .anyMatch(client -> result.samples(client, metric).length > 0))
            .toList();
    List<String> headings =
        new ArrayList<>(List.of("Client", "Rounds", "Range of ops/s", "To best peer"));
    metrics.forEach(metric -> headings.add(metric.heading()));
    appendHeading(headings);
    for (ClientVariant client : result.rounds.keySet()) {
      double[] rates = result.samples(client, THROUGHPUT);
      List<String> cells =
          new ArrayList<>(
              List.of(
                  client.toString(),
                  Integer.toString(rates.length),
                  rates.length == 1
                      ? ABSENT
                      : THROUGHPUT.format(rates[0])
                          + " to "
                          + THROUGHPUT.format(rates[rates.length - 1]),
                  result
                      .best(THROUGHPUT, ClientVariant::isPeer)
                      .map(peer -> formatRatio(result.ratio(client, peer, THROUGHPUT)))
                      .orElse(ABSENT)));
      metrics.forEach(metric -> cells.add(formatValue(metric, result.median(client, metric))));
      appendLine(cells);
    }
    result.failures.forEach((client, reason) ->
        text.append("\n**")
            .append(client)
            .append(" failed:** `")
            .append(reason.replaceAll("[`\\s]+", " "))
            .append("`\n"));
  }

  private static String formatTargetResult(Target target, double ratio) {
    String bound =
        (target.metric().higherIsBetter() ? "at least " : "at most ")
            + (target.absolute()
                ? target.metric().format(target.ratio())
                : formatRatio(target.ratio()));
    if (!Double.isFinite(ratio)) {
      return bound;
    }
    return bound + (target.isMetBy(ratio) ? ": met" : ": **missed**");
  }

  private static String formatValue(Metric metric, double value) {
    return Double.isFinite(value) ? metric.format(value) : ABSENT;
  }

  static String formatRatio(double ratio) {
    return Double.isFinite(ratio) ? String.format(Locale.ROOT, "%.2fx", ratio) : ABSENT;
  }

  private void appendHeading(List<String> cells) {
    appendLine(cells);
    appendLine(Collections.nCopies(cells.size(), "---"));
  }

  private void appendLine(List<String> cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }
}
