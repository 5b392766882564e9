package io.keyway.redis.util;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.constant.ConstantDescs;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs Keyway's static initializers at start. One that ran lazily, and met a full heap or the stack
 * limit, would leave its class unusable for every thread until the next deployment. The classes are
 * found through their constant pools, since not every class loader can list them.
 */
public final class ClassInitializer {
  private static final String OWN_PREFIX = "io/keyway/redis/";
  private static final String RELOCATED_PREFIX = OWN_PREFIX + "shaded/";

  /** Guarded by the class. */
  private static final Set<String> visitedNames = new HashSet<>();

  private ClassInitializer() {}

  /** Initializes the classes that {@code root} uses, transitively. A repeated call is free. */
  public static synchronized void initializeReachable(Class<?> root) {
    Queue<String> pendingNames = new ArrayDeque<>();
    pendingNames.add(root.getName().replace('.', '/'));
    for (String name; (name = pendingNames.poll()) != null; ) {
      ClassModel model = visitedNames.add(name) ? readClassFile(root, name) : null;
      if (model == null) {
        continue;
      }
      for (PoolEntry entry : model.constantPool()) {
        if (entry instanceof ClassEntry used && isOwnClass(used.asInternalName())) {
          pendingNames.add(used.asInternalName());
        }
      }
      if (model.methods().stream()
          .anyMatch(method -> method.methodName().equalsString(ConstantDescs.CLASS_INIT_NAME))) {
        initializeClass(root, name);
      }
    }
  }

  private static boolean isOwnClass(String internalName) {
    return internalName.startsWith(OWN_PREFIX) && !internalName.startsWith(RELOCATED_PREFIX);
  }

  /**
   * Returns null if the class loader does not serve the file. The class then initializes lazily.
   */
  private static @Nullable ClassModel readClassFile(Class<?> root, String internalName) {
    try (InputStream in = root.getResourceAsStream("/" + internalName + ".class")) {
      return in == null ? null : ClassFile.of().parse(in.readAllBytes());
    } catch (IOException _) {
      return null;
    }
  }

  private static void initializeClass(Class<?> root, String internalName) {
    try {
      Class.forName(internalName.replace('/', '.'), true, root.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new LinkageError("cannot load " + internalName, e);
    }
  }
}
