package io.keyway.redis.it.app;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.HashMap;
import java.util.Map;

/** Does what a container does to the fields of an idle stateful or session-scoped bean. */
public final class Passivation {
  private Passivation() {}

  /** Like a container, this can read back classes of the server that applications do not see. */
  public static <T> T passivateAndActivate(T field, Class<T> type) {
    Map<String, Class<?>> classes = new HashMap<>();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          @Override
          protected void annotateClass(Class<?> written) {
            classes.put(written.getName(), written);
          }
        }) {
      out.writeObject(field);
      out.flush();
      return type.cast(
          new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())) {
            @Override
            protected Class<?> resolveClass(ObjectStreamClass read) {
              return classes.get(read.getName());
            }
          }.readObject());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
