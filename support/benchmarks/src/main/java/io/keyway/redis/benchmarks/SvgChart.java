package io.keyway.redis.benchmarks;

import static io.keyway.redis.benchmarks.Metric.THROUGHPUT;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A bar for each row: Keyway's throughput as a multiple of the best peer's. */
final class SvgChart {
  private static final int LABEL_WIDTH = 470;
  private static final int BAR_WIDTH = 380;
  private static final int WIDTH = LABEL_WIDTH + BAR_WIDTH + 170;
  private static final int TOP = 44;
  private static final int ROW_HEIGHT = 24;

  /** Longer bars are cut off, so that those near 1 stay readable. */
  private static final double LONGEST_BAR = 4;

  private record Bar(String label, double ratio, ClientVariant peer) {}

  private SvgChart() {}

  static String of(List<RowResult> results) {
    List<Bar> bars = new ArrayList<>();
    for (RowResult result : results) {
      result
          .best(THROUGHPUT, ClientVariant::isPeer)
          .map(peer ->
              new Bar(result.row.title(), result.ratio(result.row.subject, peer, THROUGHPUT), peer))
          .filter(bar -> Double.isFinite(bar.ratio()) && bar.peer() != ClientVariant.PLAIN_BLOCK)
          .ifPresent(bars::add);
    }
    double scale = BAR_WIDTH / LONGEST_BAR;
    int bottom = TOP + bars.size() * ROW_HEIGHT;
    StringBuilder rows = new StringBuilder();
    for (int i = 0; i < bars.size(); i++) {
      rows.append(draw(bars.get(i), TOP + i * ROW_HEIGHT, scale));
    }
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$d %2$d" width="%1$d" role="img" font-family="sans-serif" font-size="12" fill="#1f2328">
        <title>%3$s</title>
        <rect width="%1$d" height="%2$d" fill="#fff"/>
        <text x="16" y="24" font-size="15" font-weight="bold">%3$s</text>
        %4$s<path d="M%5$.1f %6$d V%7$d" stroke="#1f2328" stroke-dasharray="3"/>
        <text x="%5$.1f" y="%7$d" dy="14" text-anchor="middle">best peer</text>
        </svg>
        """,
        WIDTH,
        bottom + 28,
        "Keyway's throughput, as a multiple of the best peer's",
        rows,
        LABEL_WIDTH + scale,
        TOP - 4,
        bottom);
  }

  private static String draw(Bar bar, int y, double scale) {
    double length = Math.min(bar.ratio(), LONGEST_BAR);
    return String.format(
        Locale.ROOT,
        """
        <g transform="translate(%d %d)"><text x="-8" y="13" text-anchor="end">%s</text><rect width="%.1f" height="17" fill="%s"/><text x="%.1f" y="13">%s %s</text></g>
        """,
        LABEL_WIDTH,
        y,
        bar.label().replace("&", "&amp;").replace("<", "&lt;"),
        length * scale,
        bar.ratio() >= 1 ? "#2f6fb3" : "#d9822b",
        Math.max(1, length) * scale + 6,
        MarkdownReport.formatRatio(bar.ratio()),
        bar.peer());
  }
}
