<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.keyway.redis</groupId>
    <artifactId>keyway-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>connector-sessions</artifactId>
  <name>Keyway sessions</name>
  <description>HTTP sessions in Redis.</description>

  <properties>
    <undertow.version>2.3.23.Final</undertow.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-cdi</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.platform</groupId>
      <artifactId>jakarta.jakartaee-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- The versions that WildFly provides. -->
    <dependency>
      <groupId>io.undertow</groupId>
      <artifactId>undertow-core</artifactId>
      <version>${undertow.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.undertow</groupId>
      <artifactId>undertow-servlet</artifactId>
      <version>${undertow.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.jboss.weld</groupId>
      <artifactId>weld-core-impl</artifactId>
      <version>5.1.6.Final</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-impl</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>test-fixtures</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <!-- WildFly's modules that this jar uses, or whose objects the server puts into sessions. -->
              <Dependencies>io.undertow.core, io.undertow.servlet, org.jboss.xnio, org.jboss.msc export, org.jboss.invocation optional export, org.jboss.as.ee optional export, org.jboss.as.ejb3 optional export, org.jboss.as.connector optional export, org.wildfly.transaction.client optional export, org.wildfly.security.elytron-web.undertow-server-servlet optional export</Dependencies>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
