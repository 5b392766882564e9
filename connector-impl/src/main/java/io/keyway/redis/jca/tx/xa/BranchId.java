package io.keyway.redis.jca.tx.xa;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.transaction.xa.Xid;

/**
 * An Xid as a value. Its text, three parts in hexadecimal, names the branch in Redis.
 *
 * @param global the global transaction id, in hexadecimal
 * @param qualifier the branch qualifier, in hexadecimal
 */
public record BranchId(int format, String global, String qualifier) implements Xid {
  private static final HexFormat HEX = HexFormat.of();
  private static final String BYTES = "((?:[0-9a-f]{2}){0,64})";
  private static final Pattern TEXT = Pattern.compile("([0-9a-f]{8}):" + BYTES + ":" + BYTES);

  public static BranchId of(Xid xid) {
    return of(xid.getFormatId(), xid.getGlobalTransactionId(), xid.getBranchQualifier());
  }

  public static BranchId of(int format, byte[] global, byte[] qualifier) {
    return new BranchId(format, HEX.formatHex(global), HEX.formatHex(qualifier));
  }

  public static Optional<BranchId> parse(String text) {
    Matcher parts = TEXT.matcher(text);
    return parts.matches()
        ? Optional.of(
            new BranchId(HexFormat.fromHexDigits(parts.group(1)), parts.group(2), parts.group(3)))
        : Optional.empty();
  }

  @Override
  public int getFormatId() {
    return format;
  }

  @Override
  public byte[] getGlobalTransactionId() {
    return HEX.parseHex(global);
  }

  @Override
  public byte[] getBranchQualifier() {
    return HEX.parseHex(qualifier);
  }

  @Override
  public String toString() {
    return HEX.toHexDigits(format) + ":" + global + ":" + qualifier;
  }
}
