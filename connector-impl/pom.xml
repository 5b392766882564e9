<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.keyway.redis</groupId>
    <artifactId>keyway-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>connector-impl</artifactId>
  <name>Keyway implementation</name>
  <description>The Redis client and the Jakarta Connectors SPI.</description>

  <properties>
    <!-- The tests that start, freeze or kill further processes run only with -Pcrashes. -->
    <excluded.tags>small-heap,crashes</excluded.tags>
    <!-- The JDK caches the method handles of records softly, and ClassLoaderTest cannot wait for them to age. -->
    <argLine>${test.jvm.options} -XX:SoftRefLRUPolicyMSPerMB=0</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-api</artifactId>
    </dependency>
    <!-- Only here so that the reactor builds the generator first. -->
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>codegen</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
      <version>${netty.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
      <version>3.3.1</version>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
      <version>${bouncycastle.version}</version>
    </dependency>
    <dependency>
      <groupId>jakarta.resource</groupId>
      <artifactId>jakarta.resource-api</artifactId>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>test-fixtures</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.15.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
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
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>io.keyway.redis</groupId>
              <artifactId>codegen</artifactId>
              <version>${project.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- These tests mostly wait for servers and timeouts. -->
          <forkCount>4</forkCount>
          <systemPropertyVariables>
            <io.netty.leakDetection.level>paranoid</io.netty.leakDetection.level>
            <io.netty.customResourceLeakDetector>io.keyway.redis.leaks.RecordingLeakDetector</io.netty.customResourceLeakDetector>
          </systemPropertyVariables>
          <environmentVariables>
            <!-- Certificates.PASSWORD, for the settings that name a variable. -->
            <KEYWAY_TEST_PASSWORD>fixture-secret</KEYWAY_TEST_PASSWORD>
          </environmentVariables>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>${excluded.tags}</excludedGroups>
            </configuration>
          </execution>
          <execution>
            <id>small-heap</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>small-heap</groups>
              <argLine>${test.jvm.options} -Xmx256m</argLine>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>crashes</id>
      <properties>
        <excluded.tags>small-heap</excluded.tags>
      </properties>
    </profile>
  </profiles>
</project>
