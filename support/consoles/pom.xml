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

  <artifactId>consoles</artifactId>
  <name>Keyway in web consoles</name>
  <description>Follows docs/consoles.md in Chromium and takes its screenshots. Only the run script builds it.</description>

  <properties>
    <skipTests>false</skipTests>
  </properties>

  <dependencies>
    <!-- Only here so that the reactor builds the adapter first. -->
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-rar</artifactId>
      <version>${project.version}</version>
      <type>rar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>test-fixtures</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.microsoft.playwright</groupId>
      <artifactId>playwright</artifactId>
      <version>1.66.1</version>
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
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>unpack-servers</id>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>org.wildfly</groupId>
                  <artifactId>wildfly-dist</artifactId>
                  <version>${wildfly.version}</version>
                  <type>tar.gz</type>
                </artifactItem>
                <artifactItem>
                  <groupId>fish.payara.distributions</groupId>
                  <artifactId>payara</artifactId>
                  <version>6.2025.9</version>
                  <type>zip</type>
                </artifactItem>
              </artifactItems>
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
          <!-- The servers must not inherit the developer's Redis. -->
          <excludedEnvironmentVariables>REDIS_URL</excludedEnvironmentVariables>
          <systemPropertyVariables>
            <keyway.root>${project.basedir}/../..</keyway.root>
            <wildfly.home>${project.build.directory}/wildfly-${wildfly.version}</wildfly.home>
            <payara.home>${project.build.directory}/payara6</payara.home>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
