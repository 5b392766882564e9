package io.keyway.redis.it.sessions.app;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serializable;

/** Deserializes only in a deployment with the same context as the one that wrote it. */
public class VersionedValue implements Serializable {
  private static final long serialVersionUID = 1L;

  private final boolean upgraded = isUpgraded();

  private static boolean isUpgraded() {
    return VersionedValue.class.getResource("/upgraded") != null;
  }

  private void readObject(ObjectInputStream input) throws IOException, ClassNotFoundException {
    input.defaultReadObject();
    if (upgraded != isUpgraded()) {
      throw new InvalidObjectException("written by another version");
    }
  }
}
