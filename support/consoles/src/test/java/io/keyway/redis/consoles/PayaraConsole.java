package io.keyway.redis.consoles;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import java.util.Map;

/** The steps that an administrator takes in Payara's console. */
final class PayaraConsole {
  private static final String FORM = ":is(#propertyForm, #form)";

  private final Page page;
  private final String address;

  PayaraConsole(Page page, String address) {
    this.page = page;
    this.address = address;
    page.navigate(address);
    // The server installs its console at the first visit.
    page.waitForURL("**/common/index.jsf*", new Page.WaitForURLOptions().setTimeout(180_000));
  }

  /** Takes the wizard's first step, and stays on it. */
  void fillPoolForm(String name) {
    open("connectorConnectionPools.jsf");
    submit(() -> element("newButton").click());
    element("jndiProp:name").fill(name);
    submit(() -> element("resAdapterProp:db").selectOption("redis"));
    assertThat(element("connectionDefProp:db")).hasValue("io.keyway.redis.RedisConnectionFactory");
  }

  void finishPool(Map<String, String> properties) {
    submit(() -> element("nextButton").click());
    element("initSizeProp:ds").fill("0");
    element("maxProp:ds2").fill("1024");
    properties.forEach(this::setProperty);
    submit(() -> element("finishButton").click());
  }

  void addPool(String name, Map<String, String> properties) {
    fillPoolForm(name);
    finishPool(properties);
  }

  void addResource(String jndiName, String pool) {
    open("connectorResources.jsf");
    submit(() -> element("newButton").click());
    element("jnditext").fill(jndiName);
    element("PoolName").selectOption(pool);
    submit(() -> element("newButton").click());
  }

  /** Saves one property of a pool. */
  void change(String pool, String property, String value) {
    openPool(pool);
    submit(() -> page.click("a:text-is('Additional Properties')"));
    setProperty(property, value);
    submit(() -> element("saveButton").click());
    assertThat(findAlert()).containsText("successfully saved");
  }

  /** Presses a pool's Ping button, and returns the console's answer. */
  Locator ping(String pool) {
    openPool(pool);
    submit(() -> element("ping").click());
    return findAlert();
  }

  /** The ids are long paths, of which the end is enough. */
  Locator element(String idEnding) {
    return page.locator("[id$=':" + idEnding + "']").first();
  }

  /** Fills the property's row, which has a second field for a confidential value. */
  private void setProperty(String property, String value) {
    Locator row = page.locator("tr[id*=rowGroup1]:has(input[value='" + property + "'])");
    if (row.count() == 0) {
      submit(() -> element("addButton").click());
      row = page.locator("tr[id*=rowGroup1]:has(input[type=text])").first();
      row.locator("input[id$='col2:col1St']").fill(property);
    }
    for (Locator field :
        row.locator("input[id$='col3:col1St']:visible, input[type=password]:visible").all()) {
      field.fill(value);
    }
  }

  private Locator findAlert() {
    return element("pageAlert");
  }

  /** The console replaces its form after each request, with or without loading a page. */
  private void submit(Runnable action) {
    page.locator(FORM).evaluate("form => form.dataset.replaced = 'soon'");
    action.run();
    page.locator(FORM + ":not([data-replaced])").waitFor();
    page.waitForLoadState();
  }

  private void openPool(String name) {
    open("connectorConnectionPools.jsf");
    submit(() -> page.click("#propertyForm a:text-is('" + name + "')"));
  }

  private void open(String path) {
    page.navigate(address + "/jca/" + path);
  }
}
