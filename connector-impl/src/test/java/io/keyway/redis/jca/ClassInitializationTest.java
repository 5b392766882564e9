package io.keyway.redis.jca;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.constant.ConstantDescs;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A static initializer that ran during a call could fail on a full heap, and would never rerun. */
class ClassInitializationTest {
  /** Runs inside the class loader under test. */
  public static final class Deployment implements Runnable {
    @Override
    public void run() {
      try (FakeContainer container = new FakeContainer()) {
        container.start(new RedisResourceAdapter()).stop();
      }
    }
  }

  private static final class IsolatedLoader extends URLClassLoader {
    IsolatedLoader() throws IOException {
      super(new URL[0], getPlatformClassLoader());
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        addURL(Path.of(entry).toUri().toURL());
      }
    }

    boolean hasLoaded(String className) {
      return findLoadedClass(className) != null;
    }
  }

  @Test
  void startLoadsEveryClassThatHasAStaticInitializer() throws Exception {
    try (IsolatedLoader loader = new IsolatedLoader()) {
      Class<?> deployment = loader.loadClass(Deployment.class.getName());
      ((Runnable) deployment.getConstructor().newInstance()).run();

      assertThat(listClassesWithInitializer())
          .isNotEmpty()
          .filteredOn(className -> !loader.hasLoaded(className))
          .isEmpty();
    }
  }

  private static List<String> listClassesWithInitializer() throws Exception {
    URL location = RedisResourceAdapter.class.getProtectionDomain().getCodeSource().getLocation();
    List<String> classNames = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of(location.toURI()))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        ClassModel model = ClassFile.of().parse(file);
        if (model.methods().stream()
            .anyMatch(method -> method.methodName().equalsString(ConstantDescs.CLASS_INIT_NAME))) {
          classNames.add(model.thisClass().asInternalName().replace('/', '.'));
        }
      }
    }
    return classNames;
  }
}
