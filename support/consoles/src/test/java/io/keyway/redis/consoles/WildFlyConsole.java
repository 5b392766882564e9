package io.keyway.redis.consoles;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import java.nio.file.Path;
import java.util.List;

/** The steps that an administrator takes in WildFly's console. */
final class WildFlyConsole {
  private static final String ADD = "button:has-text('Add'):visible";
  private static final String DEFINITION = "#resource-adapter-connection-definition-";
  private static final String FORM = DEFINITION + "attributes-form";

  private final Page page;
  private final String address;

  WildFlyConsole(Page page, String managementUrl) {
    this.page = page;
    this.address = managementUrl + "/console/index.html#";
  }

  /** Adds an adapter with one connection definition, and types its properties without saving. */
  Locator fillPoolForm(String name, String... properties) {
    open("configuration;path=configuration~subsystems!css~resource-adapters");
    openDialog("#resource-adapter-add");
    page.fill("#resource-adapter-form-archive-editing", "redis.rar");
    page.fill("#resource-adapter-form-name-editing", name);
    confirm("successfully added");

    open("resource-adapter;name=" + name);
    page.click(DEFINITION + "item");
    openDialog(ADD);
    page.fill(DEFINITION + "add-name-editing", name);
    page.fill(
        DEFINITION + "add-class-name-editing",
        "io.keyway.redis.jca.outbound.RedisManagedConnectionFactory");
    page.fill(DEFINITION + "add-jndi-name-editing", "java:/eis/" + name);
    confirm("successfully added");

    page.click("td:text-is('" + name + "')");
    page.click(FORM + "-links a[data-operation=edit]");
    Locator field = page.locator(FORM + "-config-properties-editing");
    for (String property : properties) {
      field.pressSequentially(property);
      field.press("Enter");
    }
    return page.locator(FORM + "-editing .form-group").first();
  }

  void savePool() {
    page.click(FORM + " .btn-primary:visible");
    assertThat(findNotifications()).containsText("successfully modified");
  }

  void addPool(String name, String... properties) {
    fillPoolForm(name, properties);
    savePool();
  }

  void addSystemProperty(String name, String value) {
    open("system-properties");
    openDialog(ADD);
    page.fill("#system-property-add-name-editing", name);
    page.fill("#system-property-add-value-editing", value);
    confirm("successfully added");
  }

  void reload(String expectedNotice) {
    open("runtime");
    selectAction("li[id^=standalone-host]", "Reload");
    confirm(expectedNotice);
  }

  /** Restarts redis.rar in the only way that the console has while applications use it. */
  void replaceAdapter(Path archive) {
    open("deployments");
    selectAction("#dply-redisrar", "Replace");
    page.setInputFiles("#hal-modal input[type=file]", archive);
    page.click("#hal-modal .btn-primary:visible");
  }

  /** Opens a pool's statistics, and returns the outcome of the test that this runs. */
  Locator test(String pool) {
    open("model-browser");
    Locator node = page.locator("#model-browser-root");
    for (String name :
        List.of(
            "subsystem",
            "resource-adapters",
            "resource-adapter",
            pool,
            "connection-definitions",
            pool,
            "statistics")) {
      node = findChild(node, name);
      node.locator("xpath=i").click();
    }
    findChild(node, "extended").locator("xpath=a").click();
    return page.locator(".form-group:has(label:text-is('ConnectionTest')):visible");
  }

  Locator findNotifications() {
    return page.locator(".toast-notifications-list-pf");
  }

  private static Locator findChild(Locator node, String name) {
    return node.locator("xpath=ul/li[a='" + name + "']");
  }

  private void selectAction(String item, String action) {
    page.click(item);
    page.locator(item).locator(".dropdown-toggle").click();
    page.locator(item).locator("a:text-is('" + action + "')").click();
  }

  /** A dialog takes the focus once it has faded in, and with it whatever is being typed. */
  private void openDialog(String button) {
    page.click(button);
    page.locator("#hal-modal input:focus").waitFor();
  }

  private void confirm(String expectedNotice) {
    page.click("#hal-modal .btn-primary:visible");
    assertThat(findNotifications()).containsText(expectedNotice);
  }

  /** Loads the page afresh, so that no earlier notice or view is left. */
  void open(String path) {
    page.navigate("about:blank");
    page.navigate(address + path);
  }
}
