package io.keyway.redis.jca.tx.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import javax.transaction.xa.Xid;

/** Reads the Xids of Narayana, whose global ID is a transaction's Uid and the node identifier. */
public final class NarayanaXids {
  private static final int FORMAT_ID = 0x20005;
  private static final int UID_BYTES = 28;
  private static final String DEFAULT_NODE_IDENTIFIER = "1";

  private NarayanaXids() {}

  public static boolean hasNarayanaFormat(Xid xid) {
    return xid.getFormatId() == FORMAT_ID;
  }

  /** Returns whether an administrator has set the node identifier in {@code xid}. */
  public static boolean hasConfiguredNodeIdentifier(Xid xid) {
    byte[] global = xid.getGlobalTransactionId();
    return hasNarayanaFormat(xid)
        && global.length > UID_BYTES
        && !new String(global, UID_BYTES, global.length - UID_BYTES, UTF_8)
            .equals(DEFAULT_NODE_IDENTIFIER);
  }
}
