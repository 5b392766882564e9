<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.keyway.redis</groupId>
    <artifactId>keyway-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>arquillian-tests</artifactId>
  <name>Keyway in application servers</name>
  <description>Tests of the built redis.rar in a real server.</description>

  <properties>
    <skipTests>false</skipTests>
    <!-- Failsafe ignores skipTests, and would look for a server that was not unpacked. -->
    <skipITs>${skipTests}</skipITs>
    <!-- The tests that kill servers run only with -Pcrashes. -->
    <excludedGroups>crashes</excludedGroups>
    <!-- An application's own Netty, of another line than the adapter's. -->
    <application.netty.version>4.1.127.Final</application.netty.version>

    <!-- The server, which the profiles payara, glassfish and liberty replace. -->
    <server.distribution>org.wildfly:wildfly-dist:${wildfly.version}:tar.gz</server.distribution>
    <server.directory>wildfly-${wildfly.version}</server.directory>
    <server.class>wildfly.ManagedWildFly</server.class>
    <!-- The tags of the tests to run, and what to keep off their class path. -->
    <server.groups>!liberty &amp; !not-wildfly</server.groups>
    <server.excludedDependencies>none:none</server.excludedDependencies>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.jboss.arquillian</groupId>
        <artifactId>arquillian-bom</artifactId>
        <version>1.10.2.Final</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- Only here so that the reactor builds the two archives first. -->
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-rar</artifactId>
      <version>${project.version}</version>
      <type>rar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>sample-ejb</artifactId>
      <version>${project.version}</version>
      <type>war</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-cdi</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-sessions</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-jcache</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>javax.cache</groupId>
      <artifactId>cache-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-jpa</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>test-fixtures</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.platform</groupId>
      <artifactId>jakarta.jakartaee-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.6.260</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>42.7.15</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-buffer</artifactId>
      <version>${application.netty.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry.proto</groupId>
      <artifactId>opentelemetry-proto</artifactId>
      <version>1.12.0-alpha</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jboss.arquillian.junit5</groupId>
      <artifactId>arquillian-junit5-container</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.wildfly.arquillian</groupId>
      <artifactId>wildfly-arquillian-container-managed</artifactId>
      <version>5.1.0.Final</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>unpack-server</id>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <artifact>${server.distribution}</artifact>
              <outputDirectory>${project.build.directory}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <groups>${server.groups}</groups>
          <classpathDependencyExcludes>${server.excludedDependencies}</classpathDependencyExcludes>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <!-- The server under test must not inherit the developer's Redis. -->
          <excludedEnvironmentVariables>REDIS_URL</excludedEnvironmentVariables>
          <systemPropertyVariables>
            <keyway.root>${project.basedir}/..</keyway.root>
            <keyway.server>io.keyway.redis.it.${server.class}</keyway.server>
            <keyway.server.home>${project.build.directory}/${server.directory}</keyway.server.home>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>crashes</id>
      <properties>
        <excludedGroups/>
      </properties>
    </profile>
    <profile>
      <id>payara</id>
      <properties>
        <server.distribution>fish.payara.distributions:payara:6.2025.9:zip</server.distribution>
        <server.directory>payara6</server.directory>
        <server.class>glassfish.ManagedGlassFish</server.class>
        <server.groups>portable &amp; !wildfly &amp; !liberty &amp; !not-payara</server.groups>
        <server.excludedDependencies>org.wildfly.arquillian:*</server.excludedDependencies>
      </properties>
    </profile>
    <profile>
      <id>glassfish</id>
      <properties>
        <server.distribution>org.glassfish.main.distributions:glassfish:8.0.0-M12:zip</server.distribution>
        <server.directory>glassfish8</server.directory>
        <server.class>glassfish.ManagedGlassFish</server.class>
        <server.groups>portable &amp; !wildfly &amp; !liberty &amp; !not-glassfish</server.groups>
        <server.excludedDependencies>org.wildfly.arquillian:*</server.excludedDependencies>
      </properties>
    </profile>
    <profile>
      <id>liberty</id>
      <properties>
        <server.distribution>io.openliberty:openliberty-runtime:26.0.0.3:zip</server.distribution>
        <server.directory>wlp</server.directory>
        <server.class>liberty.ManagedLiberty</server.class>
        <server.groups>portable &amp; !wildfly &amp; !not-liberty</server.groups>
        <server.excludedDependencies>org.wildfly.arquillian:*</server.excludedDependencies>
      </properties>
    </profile>
  </profiles>
</project>
