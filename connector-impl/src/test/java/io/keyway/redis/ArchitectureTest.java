package io.keyway.redis;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.keyway.redis.util.Deadline;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final int MAX_CLASSES_PER_PACKAGE = 26;

  /** The main classes of this module. */
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importUrl(Deadline.class.getProtectionDomain().getCodeSource().getLocation());

  /** From the top down. Each package, with its subpackages, may use those after it. */
  private static final List<String> LAYERS =
      List.of(
          "jca",
          "standalone",
          "extension",
          "toolkit.internal",
          "consumer",
          "client",
          "dispatch",
          "routing",
          "topology",
          "pool",
          "transport",
          "security",
          "eventloop",
          "resp",
          "config",
          "util");

  @Test
  void everyClassBelongsToALayer() {
    classes()
        .that()
        .resideInAPackage("io.keyway..")
        .should()
        .resideInAnyPackage(toPackagePatterns(LAYERS))
        .check(CLASSES);
  }

  @Test
  void layersDependOnlyOnLowerLayers() {
    for (int i = 1; i < LAYERS.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(toPackagePatterns(LAYERS.subList(i, i + 1)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(toPackagePatterns(LAYERS.subList(0, i)))
          .check(CLASSES);
    }
  }

  @Test
  void packagesAreFreeOfCycles() {
    slices().matching("io.keyway.redis.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void noPackageExceedsTheClassLimit() {
    assertThat(
            CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getName().endsWith("package-info"))
                .collect(groupingBy(JavaClass::getPackageName, counting())))
        .allSatisfy((name, classCount) ->
            assertThat(classCount).as(name).isLessThanOrEqualTo(MAX_CLASSES_PER_PACKAGE));
  }

  @Test
  void theToolkitUsesOnlyTheApiTheSpiAndUtil() {
    classes()
        .that()
        .resideInAPackage("io.keyway.redis.toolkit.internal..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "java..",
            "org.jspecify..",
            "io.keyway.redis",
            "io.keyway.redis.commands",
            "io.keyway.redis.messaging",
            "io.keyway.redis.spi",
            "io.keyway.redis.toolkit..",
            "io.keyway.redis.util")
        .check(CLASSES);
  }

  @Test
  void theAdapterDoesNotUseTheStandaloneClient() {
    assertOnlyUsedBy("io.keyway.redis.standalone..", "standalone");
  }

  @Test
  void everyLoggerIsASafeLogger() {
    noClasses()
        .that()
        .doNotHaveSimpleName("SafeLogger")
        .should()
        .callMethod(System.class, "getLogger", String.class)
        .check(CLASSES);
  }

  @Test
  void onlyTheAdapterUsesJakarta() {
    assertOnlyUsedBy("jakarta..", "jca");
  }

  @Test
  void onlyTheNetworkLayersUseNetty() {
    assertOnlyUsedBy("io.netty..", "transport", "security", "eventloop");
  }

  @Test
  void onlyTheNearCacheUsesCaffeine() {
    assertOnlyUsedBy("com.github.benmanes.caffeine..", "client.near");
  }

  private static void assertOnlyUsedBy(String packagePattern, String... layers) {
    noClasses()
        .that()
        .resideOutsideOfPackages(toPackagePatterns(List.of(layers)))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(packagePattern)
        .check(CLASSES);
  }

  private static String[] toPackagePatterns(List<String> layers) {
    return layers.stream().map(layer -> "io.keyway.redis." + layer + "..").toArray(String[]::new);
  }
}
