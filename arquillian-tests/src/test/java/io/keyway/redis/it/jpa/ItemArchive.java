package io.keyway.redis.it.jpa;

import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.io.File;
import java.io.IOException;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** Builds {@code items.war}. */
final class ItemArchive {
  static final String DATA_SOURCE = "java:app/jdbc/items";

  private ItemArchive() {}

  /** Takes the set-up from the manual. */
  static WebArchive buildWithKeyway(String dataSource) throws IOException {
    String property = ServerEnvironment.readCodeBlocks("docs/jpa.md", "xml").getFirst();
    File[] jars =
        ServerEnvironment.projectFile("integrations/connector-jpa/target")
            .toFile()
            .listFiles((_, name) -> name.matches("connector-jpa-.*(?<!sources|javadoc)\\.jar"));
    return build(property, dataSource).addAsLibraries(jars);
  }

  /** Defines {@link #DATA_SOURCE} as a {@link SnapshotDatabase}. */
  static WebArchive addSnapshotDatabase(WebArchive archive) {
    return archive
        .addAsLibrary(Archives.jarOf(org.h2.Driver.class))
        .addClass(SnapshotDatabase.class);
  }

  private static WebArchive build(String properties, String dataSource) {
    String persistenceXml =
        """
        <persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
          <persistence-unit name="items">
            <jta-data-source>%s</jta-data-source>
            <properties>
              %s
              <property name="hibernate.cache.use_query_cache" value="true"/>
              <property name="hibernate.generate_statistics" value="true"/>
              <property name="hibernate.session.events.log" value="false"/>
              <property name="hibernate.hbm2ddl.auto" value="update"/>
            </properties>
          </persistence-unit>
        </persistence>
        """
            .formatted(dataSource, properties);
    return ShrinkWrap.create(WebArchive.class, "items.war")
        .addClasses(Item.class, ItemServlet.class)
        .addAsResource(new StringAsset(persistenceXml), "META-INF/persistence.xml");
  }
}
