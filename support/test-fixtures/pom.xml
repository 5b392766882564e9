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

  <artifactId>test-fixtures</artifactId>
  <name>Keyway test fixtures</name>
  <description>Real servers on free loopback ports, for tests, benchmarks and the demo.</description>

  <properties>
    <testcontainers.optional>true</testcontainers.optional>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.github.codemonstur</groupId>
      <artifactId>embedded-redis</artifactId>
      <version>1.4.4</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Not bcpkix: Netty would find it and read keys in tests that it cannot read in production. -->
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
      <version>${bouncycastle.version}</version>
    </dependency>
    <dependency>
      <groupId>org.opentest4j</groupId>
      <artifactId>opentest4j</artifactId>
      <version>1.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <version>2.0.5</version>
      <optional>${testcontainers.optional}</optional>
    </dependency>
    <dependency>
      <groupId>org.wildfly.launcher</groupId>
      <artifactId>wildfly-launcher</artifactId>
      <version>1.0.3.Final</version>
    </dependency>

    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Testcontainers reaches the class path of other modules only when an image is asked for. -->
    <profile>
      <id>container</id>
      <activation>
        <property>
          <name>redis.image</name>
        </property>
      </activation>
      <properties>
        <testcontainers.optional>false</testcontainers.optional>
      </properties>
    </profile>
  </profiles>
</project>
