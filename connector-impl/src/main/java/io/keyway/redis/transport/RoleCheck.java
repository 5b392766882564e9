package io.keyway.redis.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.Reply;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares the server's reported mode and role with the expected {@link Role}. Each check returns a
 * description of the mismatch, if any. A server that reports neither, such as a proxy or one whose
 * ACL denies the command, passes.
 */
record RoleCheck(Role expected) {
  private static final Pattern MODE_IN_INFO = Pattern.compile("(?m)^(?:redis|server)_mode:(\\w+)");

  Optional<String> checkHello(Reply helloReply) {
    return findField(helloReply, "mode")
        .flatMap(this::checkMode)
        .or(() -> findField(helloReply, "role").flatMap(this::checkReplicationRole));
  }

  Optional<String> checkInfo(Reply info) {
    return extractText(info)
        .flatMap(lines -> MODE_IN_INFO.matcher(lines).results().findFirst())
        .flatMap(line -> checkMode(line.group(1)));
  }

  Optional<String> checkRole(Reply role) {
    return role.type() == Reply.Type.ARRAY
        ? role.asList().stream()
            .findFirst()
            .flatMap(RoleCheck::extractText)
            .flatMap(this::checkReplicationRole)
        : Optional.empty();
  }

  /** Finds a field of HELLO's answer. That is read at every reset, so it builds no map. */
  static Optional<String> findField(Reply helloReply, String name) {
    List<Reply> fields = helloReply.asList();
    for (int i = 0; i < fields.size(); i += 2) {
      if (isText(fields.get(i))
          && name.equals(fields.get(i).asString())
          && isText(fields.get(i + 1))) {
        return Optional.ofNullable(fields.get(i + 1).asString());
      }
    }
    return Optional.empty();
  }

  private static boolean isText(Reply reply) {
    return switch (reply.type()) {
      case BULK_STRING, SIMPLE_STRING, INTEGER -> true;
      default -> false;
    };
  }

  private Optional<String> checkMode(String mode) {
    if (mode.equals(expected.mode)) {
      return Optional.empty();
    }
    return switch (mode) {
      case "cluster" -> Optional.of("it is a cluster node. Set topology=cluster.");
      case "sentinel" -> Optional.of("it is a sentinel. Set topology=sentinel and sentinelMaster.");
      case "standalone" ->
          Optional.of(
              "it is a plain server, but topology=%s needs the addresses of %s. List those, or remove topology."
                  .formatted(
                      expected.mode, expected == Role.SENTINEL ? "sentinels" : "cluster nodes"));
      default -> Optional.empty();
    };
  }

  private Optional<String> checkReplicationRole(String role) {
    return expected == Role.MONITORED_PRIMARY && !role.equals("master")
        ? Optional.of("the sentinels name it as the primary, but it is a replica")
        : Optional.empty();
  }

  private static Optional<String> extractText(@Nullable Reply reply) {
    return Optional.ofNullable(reply)
        .filter(each -> each.type() == Reply.Type.BULK_STRING)
        .map(Reply::asBytes)
        .map(bytes -> new String(bytes, UTF_8)); // Not strict: INFO has paths in any encoding.
  }
}
