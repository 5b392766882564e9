package io.keyway.redis.commands;

import io.keyway.redis.fixtures.RedisServer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A live server's COMMAND DOCS. A subcommand's name is {@code name|sub}. */
final class CommandDocs {
  record Doc(String name, String group, boolean deprecated, Set<String> options) {}

  private CommandDocs() {}

  static List<Doc> of(RedisServer server) {
    server.assumeAtLeast("7.0");
    List<Doc> docs = new ArrayList<>();
    collect(server.call("COMMAND", "DOCS"), docs);
    return docs;
  }

  private static void collect(Object commands, List<Doc> docs) {
    map(commands)
        .forEach((name, value) -> {
          Map<String, Object> doc = map(value);
          if (doc.containsKey("subcommands")) {
            collect(doc.get("subcommands"), docs);
          } else {
            docs.add(
                new Doc(
                    name,
                    (String) doc.get("group"),
                    doc.containsKey("deprecated_since"),
                    options(doc)));
          }
        });
  }

  private static Set<String> options(Map<String, Object> doc) {
    Set<String> options = new TreeSet<>();
    if (doc.get("token") instanceof String token) {
      options.add(token.toUpperCase(Locale.ROOT));
    }
    if (doc.get("arguments") instanceof List<?> arguments) {
      arguments.forEach(argument -> options.addAll(options(map(argument))));
    }
    return options;
  }

  private static Map<String, Object> map(Object namesAndValues) {
    Map<String, Object> map = new TreeMap<>();
    for (Iterator<?> each = ((List<?>) namesAndValues).iterator(); each.hasNext(); ) {
      map.put((String) each.next(), each.next());
    }
    return map;
  }
}
