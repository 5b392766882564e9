package io.keyway.redis.util;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.ClassFile.ACC_VOLATILE;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;

/**
 * Makes a call near the stack limit overflow before it changes any shared state. An overflow in
 * mid-call cannot be handled reliably: the handler overflows too, and a class whose initializer
 * overflows stays unusable for every thread.
 *
 * <p>The check calls a generated method whose local variables take {@link #HEADROOM_BYTES}. HotSpot
 * verifies on entry that the interpreter's frame would fit, also in compiled code, which may be
 * deoptimized. Compiled, that is one store per page; a recursion of that depth takes microseconds.
 */
public final class StackGuard {
  /**
   * Enough for a call that loads classes, or runs the event loop with TLS. More would cost four
   * times as much: the stores are a page apart, and would overflow their L1 cache set.
   */
  private static final int HEADROOM_BYTES = 24 * 1024;

  private static final ClassDesc PROBE_CLASS = ClassDesc.of(StackGuard.class.getName() + "Probe");
  private static final String FLAG_FIELD = "alwaysFalse";
  private static final Runnable PROBE = createProbe();

  private StackGuard() {}

  /** Throws {@link StackOverflowError} unless {@link #HEADROOM_BYTES} of stack remain. */
  public static void checkHeadroom() {
    PROBE.run();
  }

  private static Runnable createProbe() {
    byte[] classBytes =
        ClassFile.of()
            .build(
                PROBE_CLASS,
                type ->
                    type.withInterfaceSymbols(ClassDesc.of(Runnable.class.getName()))
                        .withField(FLAG_FIELD, CD_boolean, ACC_STATIC | ACC_VOLATILE)
                        .withMethodBody(
                            INIT_NAME, MTD_void, ACC_PUBLIC, StackGuard::emitConstructor)
                        .withMethodBody("run", MTD_void, ACC_PUBLIC, StackGuard::emitRun));
    try {
      Class<?> probeClass =
          MethodHandles.lookup().defineHiddenClass(classBytes, true).lookupClass();
      return (Runnable) probeClass.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot define " + PROBE_CLASS.displayName(), e);
    }
  }

  private static void emitConstructor(CodeBuilder code) {
    code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_();
  }

  /** The branch is never taken. It gives the compiled method a deoptimization point. */
  private static void emitRun(CodeBuilder code) {
    code.getstatic(PROBE_CLASS, FLAG_FIELD, CD_boolean)
        .ifThen(branch ->
            branch
                .iconst_0()
                .istore(HEADROOM_BYTES / Long.BYTES)
                .invokestatic(ClassDesc.of(Thread.class.getName()), "yield", MTD_void))
        .return_();
  }
}
