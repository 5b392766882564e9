<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.keyway.redis</groupId>
    <artifactId>keyway-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>connector-rar</artifactId>
  <packaging>rar</packaging>
  <name>Keyway archive</name>
  <description>redis.rar: the descriptors, the API, and the implementation with its libraries relocated.</description>

  <dependencies>
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-api</artifactId>
    </dependency>
    <!-- Optional keeps the plain jars out of the archive. The shaded one takes their place. -->
    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>connector-impl</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>io.keyway.redis</groupId>
      <artifactId>test-fixtures</artifactId>
      <scope>test</scope>
      <!-- A second path to this jar makes it non-optional, which would put it in the archive. -->
      <exclusions>
        <exclusion>
          <groupId>org.bouncycastle</groupId>
          <artifactId>bcprov-jdk18on</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <!-- Applications refer to the archive by this name, so it carries no version. -->
    <finalName>redis</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/${project.build.finalName}/connector-impl.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>io.keyway.redis:connector-impl</include>
                  <include>io.netty:*</include>
                  <include>com.github.ben-manes.caffeine:caffeine</include>
                  <include>org.bouncycastle:bcprov-jdk18on</include>
                </includes>
                <excludes>
                  <exclude>io.keyway.redis:connector-rar</exclude>
                </excludes>
              </artifactSet>
              <!-- Applications see the archive's classes, and many bring these libraries too. -->
              <relocations>
                <relocation>
                  <pattern>io.netty</pattern>
                  <shadedPattern>io.keyway.redis.shaded.netty</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.github.benmanes.caffeine</pattern>
                  <shadedPattern>io.keyway.redis.shaded.caffeine</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.bouncycastle</pattern>
                  <shadedPattern>io.keyway.redis.shaded.bouncycastle</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>io.netty:*</artifact>
                  <excludes>
                    <exclude>META-INF/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>com.github.ben-manes.caffeine:caffeine</artifact>
                  <excludes>
                    <exclude>META-INF/**</exclude>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
                <!-- Only the PEM and ASN.1 parsers. minimizeJar needs classes in this module as roots,
                     so they are listed, and ArchiveIT checks that no reachable class is missing. -->
                <filter>
                  <artifact>org.bouncycastle:bcprov-jdk18on</artifact>
                  <includes>
                    <include>org/bouncycastle/asn1/*.class</include>
                    <include>org/bouncycastle/asn1/nist/NISTObjectIdentifiers.class</include>
                    <include>org/bouncycastle/asn1/pkcs/*.class</include>
                    <include>org/bouncycastle/asn1/sec/ECPrivateKey.class</include>
                    <include>org/bouncycastle/asn1/x509/AlgorithmIdentifier.class</include>
                    <include>org/bouncycastle/asn1/x9/X9ObjectIdentifiers.class</include>
                    <include>org/bouncycastle/math/raw/Mod.class</include>
                    <include>org/bouncycastle/math/raw/Nat.class</include>
                    <include>org/bouncycastle/util/*.class</include>
                    <include>org/bouncycastle/util/encoders/*.class</include>
                    <include>org/bouncycastle/util/io/**/*.class</include>
                  </includes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-rar-plugin</artifactId>
        <version>3.1.0</version>
        <configuration>
          <includeJar>false</includeJar>
          <filterRarSourceDirectory>true</filterRarSourceDirectory>
          <!-- Defines keyway.configProperties for ra.xml. Compiling connector-impl generates it from Setting. -->
          <filters>
            <filter>${project.basedir}/../connector-impl/target/generated-sources/annotations/ra-filter.properties</filter>
          </filters>
          <raXmlFile>${project.build.directory}/${project.build.finalName}/META-INF/ra.xml</raXmlFile>
          <archive>
            <addMavenDescriptor>false</addMavenDescriptor>
          </archive>
        </configuration>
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
      </plugin>
    </plugins>
  </build>
</project>
