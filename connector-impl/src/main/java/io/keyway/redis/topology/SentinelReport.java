package io.keyway.redis.topology;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Reply;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.AddressMap;
import java.util.List;
import java.util.Map;

/**
 * One sentinel's view of the group, with {@code addressMap} applied.
 *
 * @param epoch the number of the last failover that it knows of
 * @param primaryUp whether it considers the primary up
 * @param replicas those that it finds up and linked to a primary
 */
record SentinelReport(long epoch, Address primary, boolean primaryUp, List<Address> replicas) {
  /** Parses the replies to three SENTINEL subcommands. An ACL may deny all but the address. */
  static SentinelReport of(Reply master, Reply address, Reply replicas, AddressMap map) {
    return new SentinelReport(
        master.isError() ? 0 : Long.parseLong(getField(master.asMap(), "config-epoch")),
        map.apply(
            parseAddress(getText(address.asList().getFirst()), getText(address.asList().get(1)))),
        master.isError() || getField(master.asMap(), "flags").equals("master"),
        replicas.isError() ? List.of() : listHealthy(replicas).stream().map(map::apply).toList());
  }

  private static List<Address> listHealthy(Reply replicas) {
    return replicas.asList().stream()
        .map(Reply::asMap)
        .filter(fields -> getField(fields, "flags").equals("slave"))
        .filter(fields -> getField(fields, "master-link-status").equals("ok"))
        .map(fields -> parseAddress(getField(fields, "ip"), getField(fields, "port")))
        .toList();
  }

  private static Address parseAddress(String host, String port) {
    return new Address(host, Integer.parseInt(port));
  }

  private static String getField(Map<Reply, Reply> fields, String name) {
    return getText(requireNonNull(fields.get(Reply.of(name)), name));
  }

  private static String getText(Reply value) {
    return requireNonNull(value.asString());
  }
}
