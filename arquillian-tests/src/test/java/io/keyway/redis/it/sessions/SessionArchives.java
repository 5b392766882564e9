package io.keyway.redis.it.sessions;

import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.sessions.app.AddedBean;
import io.keyway.redis.it.sessions.app.PasswordMechanism;
import io.keyway.redis.it.sessions.app.SessionServlet;
import io.keyway.redis.it.sessions.persistence.PersistenceServlet;
import io.keyway.redis.sessions.ServerCheckExtension;
import java.io.File;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** The applications that the session tests deploy. */
public final class SessionArchives {
  private static final String WEB_XML =
      """
      <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
        ELEMENTS
        <session-config>
          <session-timeout>20</session-timeout>
          <cookie-config><name>SID</name><http-only>true</http-only></cookie-config>
        </session-config>
        <error-page><error-code>500</error-code><location>/do/error</location></error-page>
        <error-page>
          <exception-type>java.lang.UnsupportedOperationException</exception-type>
          <location>/do/append?value=error</location>
        </error-page>
        <security-constraint>
          <web-resource-collection>
            <web-resource-name>protected</web-resource-name>
            <url-pattern>/protected/*</url-pattern>
          </web-resource-collection>
          <auth-constraint><role-name>member</role-name></auth-constraint>
        </security-constraint>
        <security-role><role-name>member</role-name></security-role>
      </web-app>
      """;

  private static final String FORM_LOGIN =
      """
      <distributable/>
      <login-config>
        <auth-method>FORM</auth-method>
        <form-login-config>
          <form-login-page>/login.html</form-login-page>
          <form-error-page>/login.html</form-error-page>
        </form-login-config>
      </login-config>
      """;

  /** The long comment makes the response commit before Faces stores the view's state. */
  private static final String VIEW =
      """
      <html xmlns:h="jakarta.faces.html" xmlns:f="jakarta.faces.core"><h:body>
        <!-- %s -->
        <h:form id="form">
          count=#{viewBean.count};
          <h:commandButton id="add" action="#{viewBean.incrementCount}"><f:ajax/></h:commandButton>
        </h:form>
      </h:body></html>
      """
          .formatted("x".repeat(40_000));

  private static final String PERSISTENCE_XML =
      """
      <persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
        <persistence-unit name="customers"><properties>
          <property name="jakarta.persistence.schema-generation.database.action" value="drop-and-create"/>
        </properties></persistence-unit>
      </persistence>
      """;

  private SessionArchives() {}

  static File getSessionsJar() {
    return Archives.jarOf(ServerCheckExtension.class);
  }

  /** Returns a WAR that is not distributable, and has no login. */
  public static WebArchive createPlainWar(String name) {
    return createModule(name, "")
        .deleteClass(PasswordMechanism.class)
        .addAsLibraries(Archives.cdiJar(), getSessionsJar());
  }

  /** Returns a WAR with a persistence unit on the server's default data source. */
  static WebArchive createPersistenceWar() {
    return createPlainWar("persistence")
        .addPackage(PersistenceServlet.class.getPackage())
        .addAsResource(new StringAsset(PERSISTENCE_XML), "META-INF/persistence.xml");
  }

  /** Returns a distributable WAR with Faces and a FORM login. */
  static WebArchive createShop(int version) {
    WebArchive war =
        createModule("shop", FORM_LOGIN)
            .deleteClass(PasswordMechanism.class)
            .addAsLibraries(Archives.cdiJar(), getSessionsJar())
            .addAsWebInfResource(
                new StringAsset(
                    "<faces-config xmlns='https://jakarta.ee/xml/ns/jakartaee' version='4.0'/>"),
                "faces-config.xml")
            .addAsWebResource(new StringAsset("login form"), "login.html")
            .addAsWebResource(new StringAsset(VIEW), "view.xhtml");
    return version == 1
        ? war
        : war.addClass(AddedBean.class).addAsResource(new StringAsset(""), "upgraded");
  }

  /** Returns an EAR with the jars in its lib directory, and a Jakarta Security login at /portal. */
  static EnterpriseArchive createPortal() {
    return ShrinkWrap.create(EnterpriseArchive.class, "company.ear")
        .addAsLibraries(Archives.cdiJar(), getSessionsJar())
        .addAsModule(
            createModule("portal", "")
                .addAsWebInfResource(
                    new StringAsset(
                        "<jboss-web><security-domain>jaspi</security-domain></jboss-web>"),
                    "jboss-web.xml"));
  }

  private static WebArchive createModule(String name, String elements) {
    return ShrinkWrap.create(WebArchive.class, name + ".war")
        .addPackage(SessionServlet.class.getPackage())
        .deleteClass(AddedBean.class)
        .setWebXML(new StringAsset(WEB_XML.replace("ELEMENTS", elements)))
        .addAsResource(
            new StringAsset("keyway.sessions.expiryInterval=500ms"),
            "META-INF/microprofile-config.properties");
  }
}
