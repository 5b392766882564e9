<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.keyway.redis</groupId>
    <artifactId>keyway-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>sample-ejb</artifactId>
  <packaging>war</packaging>
  <name>Keyway sample shop</name>
  <description>A small shop that keeps its state in Redis. Run it with ./mvnw -Pdemo</description>

  <properties>
    <!-- The test that starts further JVMs runs only with -Pcrashes. -->
    <excludedGroups>crashes</excludedGroups>
  </properties>

  <dependencies>
    <!-- Provided: the server has the API in redis.rar. -->
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-cdi</artifactId>
    </dependency>
    <dependency>
      <groupId>jakarta.platform</groupId>
      <artifactId>jakarta.jakartaee-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>test-fixtures</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-impl</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The entities are tested with EclipseLink here, and with Hibernate in WildFly. -->
    <dependency>
      <groupId>org.eclipse.persistence</groupId>
      <artifactId>org.eclipse.persistence.jpa</artifactId>
      <version>4.0.9</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.6.260</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>shop</finalName>
  </build>

  <profiles>
    <profile>
      <id>crashes</id>
      <properties>
        <excludedGroups/>
      </properties>
    </profile>
    <profile>
      <id>demo</id>
      <properties>
        <demo.port>8080</demo.port>
        <!-- The launcher is among the test sources. -->
        <maven.test.skip>false</maven.test.skip>
        <skipTests>true</skipTests>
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
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>unpack-wildfly</id>
                <phase>package</phase>
                <goals>
                  <goal>unpack</goal>
                </goals>
                <configuration>
                  <artifact>org.wildfly:wildfly-dist:${wildfly.version}:tar.gz</artifact>
                  <outputDirectory>${project.build.directory}</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>demo</id>
                <phase>package</phase>
                <goals>
                  <goal>java</goal>
                </goals>
                <configuration>
                  <mainClass>io.keyway.redis.sample.demo.Demo</mainClass>
                  <classpathScope>test</classpathScope>
                  <arguments>
                    <argument>${demo.port}</argument>
                    <argument>${project.build.directory}/wildfly-${wildfly.version}</argument>
                    <argument>${project.basedir}/../connector-rar/target/redis.rar</argument>
                    <argument>${project.build.directory}/${project.build.finalName}.war</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
