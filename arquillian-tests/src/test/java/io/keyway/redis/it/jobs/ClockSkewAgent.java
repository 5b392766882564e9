package io.keyway.redis.it.jobs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeModel;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Date;
import java.util.regex.Pattern;

/**
 * A Java agent that shifts a JVM's wall clock by its argument, in milliseconds. The clock's methods
 * are native, so it adds the offset at each call site.
 */
public final class ClockSkewAgent implements ClassFileTransformer {
  /** Transforming the JDK's other classes would load them from within the transformer. */
  private static final Pattern JDK_CLOCK_USERS =
      Pattern.compile("java/util/(Date|Timer|TimerThread|GregorianCalendar)|java/time/Clock.*");

  private final long skewMillis;

  private ClockSkewAgent(long skewMillis) {
    this.skewMillis = skewMillis;
  }

  public static void premain(String skewMillis, Instrumentation instrumentation)
      throws UnmodifiableClassException {
    Class<?>[] clockUsers = {Date.class, java.time.Clock.class};
    instrumentation.addTransformer(new ClockSkewAgent(Long.parseLong(skewMillis)), true);
    instrumentation.retransformClasses(clockUsers);
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    boolean isJdkClass = loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    if (isJdkClass
        ? name == null || !JDK_CLOCK_USERS.matcher(name).matches()
        : !new String(bytes, ISO_8859_1).contains("currentTimeMillis")) {
      return null;
    }
    // The frames do not change, and computing them again would load the server's classes.
    ClassFile classFile = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
    return classFile.transformClass(
        classFile.parse(bytes),
        ClassTransform.transformingMethods((method, element) -> {
          if (element instanceof CodeModel code) {
            method.withCode(builder -> {
              code.forEach(instruction -> {
                builder.with(instruction);
                if (instruction instanceof InvokeInstruction call && getOffset(call) != 0) {
                  builder.loadConstant(getOffset(call)).ladd();
                }
              });
              code.findAttribute(Attributes.stackMapTable()).ifPresent(builder::with);
            });
          } else {
            method.with(element);
          }
        }));
  }

  private long getOffset(InvokeInstruction call) {
    return switch (call.owner().asInternalName() + "." + call.name().stringValue()) {
      case "java/lang/System.currentTimeMillis" -> skewMillis;
      case "jdk/internal/misc/VM.getNanoTimeAdjustment" -> skewMillis * 1_000_000;
      default -> 0;
    };
  }
}
