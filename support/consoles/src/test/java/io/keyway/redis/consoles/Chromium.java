package io.keyway.redis.consoles;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.BoundingBox;
import io.keyway.redis.fixtures.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.TestInfo;

/** One page of a headless Chromium that can reach only loopback. */
final class Chromium implements AutoCloseable {
  static final Path PROJECT = Path.of(System.getProperty("keyway.root"));

  private static final int TIMEOUT_MILLIS = 60_000;

  private final Playwright driver =
      Playwright.create(
          new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
  private final Page page;

  Chromium(Browser.NewPageOptions options) {
    var launch =
        new BrowserType.LaunchOptions()
            .setExecutablePath(Path.of(System.getProperty("chromium")))
            .setArgs(
                List.of(
                    "--disable-gpu",
                    "--disable-quic",
                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Loopback.HOST));
    page = driver.chromium().launch(launch).newPage(options.setViewportSize(1100, 800));
    page.setDefaultTimeout(TIMEOUT_MILLIS);
    PlaywrightAssertions.setDefaultAssertionTimeout(TIMEOUT_MILLIS);
  }

  Page page() {
    return page;
  }

  /** Writes a picture of one element for the manual. */
  static void screenshot(String name, Locator element) {
    screenshot(name, element, element);
  }

  /** Writes a picture for the manual, cropped to the smallest box around two elements. */
  static void screenshot(String name, Locator first, Locator last) {
    BoundingBox a = first.boundingBox();
    BoundingBox b = last.boundingBox();
    double left = Math.min(a.x, b.x);
    double top = Math.min(a.y, b.y);
    double right = Math.max(a.x + a.width, b.x + b.width);
    double bottom = Math.max(a.y + a.height, b.y + b.height);
    first
        .page()
        .screenshot(
            new Page.ScreenshotOptions()
                .setClip(left, top, right - left, bottom - top)
                .setPath(PROJECT.resolve("docs/consoles/" + name + ".png")));
  }

  /** Leaves the view and the log in the build directory, to show why a step has failed. */
  void finish(TestInfo step, String serverLog) throws IOException {
    String name = step.getTestMethod().orElseThrow().getName();
    page.screenshot(new Page.ScreenshotOptions().setPath(Path.of("target/" + name + ".png")));
    Files.writeString(Path.of("target/" + name + ".log"), serverLog);
    assertThat(serverLog).doesNotContain("s3cret");
  }

  @Override
  public void close() {
    driver.close();
  }
}
