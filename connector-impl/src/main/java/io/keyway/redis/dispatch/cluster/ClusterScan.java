package io.keyway.redis.dispatch.cluster;

import static java.util.Comparator.comparing;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.pool.Node;
import io.keyway.redis.routing.ArgumentReader;
import io.keyway.redis.topology.SlotMap;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SCAN over all primaries, one after another in the order of their addresses, which no move of a
 * slot changes. The cursor is {@code index-primaries-cursor}: a primary's index in that order, a
 * hash of all the addresses, and its own cursor. If the primaries change the cursor is invalid, so
 * the scan starts again: keys may repeat, as SCAN allows, but no shard is skipped.
 */
final class ClusterScan {
  private static final String START_AND_END = "0";
  private static final Pattern CURSOR = Pattern.compile("(\\d{1,5})-(\\d+)-(\\d+)");

  private ClusterScan() {}

  static boolean isStart(Command<?> scan) {
    return ArgumentReader.readKeyword(scan, 1).equals(START_AND_END);
  }

  static ScatterGather createPageRequest(Command<?> scan, SlotMap map) {
    Matcher cursor = CURSOR.matcher(isStart(scan) ? "0-0-0" : ArgumentReader.readKeyword(scan, 1));
    if (!cursor.matches()) {
      throw Failure.refused("in a cluster, SCAN takes 0 or a cursor that SCAN returned");
    }
    List<Node> nodes = map.primaries().stream().sorted(comparing(ClusterScan::address)).toList();
    String id =
        Integer.toUnsignedString(nodes.stream().map(ClusterScan::address).toList().hashCode());
    int cursorIndex = Integer.parseInt(cursor.group(1));
    boolean resumes = cursor.group(2).equals(id) && cursorIndex < nodes.size();
    int nodeIndex = resumes ? cursorIndex : 0;

    var command = Command.named("SCAN").arg(resumes ? cursor.group(3) : START_AND_END);
    for (int i = 2; i < scan.size(); i++) {
      command.arg(scan.argument(i));
    }
    return new ScatterGather(
        List.of(new SubCommand(command.raw(), nodes.get(nodeIndex))),
        replies -> {
          List<Reply> response = replies.getFirst().asList();
          String nodeCursor = response.getFirst().asString();
          int next = START_AND_END.equals(nodeCursor) ? nodeIndex + 1 : nodeIndex;
          String nextCursor =
              next == nodes.size() ? START_AND_END : next + "-" + id + "-" + nodeCursor;
          return Reply.of(List.of(Reply.of(nextCursor), response.get(1)));
        });
  }

  private static String address(Node node) {
    return node.endpoint().address().toString();
  }
}
