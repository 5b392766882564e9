package io.keyway.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.fixtures.RedisServer;
import java.lang.module.ModuleDescriptor.Version;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The tests of one group of commands. Each {@link Case} is written once, against the blocking form,
 * and runs on an empty server in every {@link Form} and both protocols, and once on a cluster. At
 * the end, what the cases sent is compared with the options that the server documents.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CommandCases {
  /** The version for a server that does not have the command: the case is not selected there. */
  static final String NEVER = "never";

  static final Duration HOUR = ofHours(1);
  static final Instant LATER = Instant.parse("2100-01-01T00:00:00.123Z");

  /** Below the server's timeout resolution. It must still expire. */
  static final Duration MIN_TIMEOUT = ofNanos(1);

  /** Times always go in milliseconds, as PX and PXAT. */
  private static final Set<String> UNUSED_OPTIONS = Set.of("EX", "EXAT");

  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  // A high hz, because the server ends a blocking command only on a tick.
  @AutoClose final RedisServer server = RedisServer.start("--hz", "500");

  @AutoClose("closeAndWait")
  private final RedisClient resp2 =
      RedisClient.create(server.url() + "?protocol=resp2&commandTimeout=30s");

  @AutoClose("closeAndWait")
  final RedisClient resp3 = RedisClient.create(server.url() + "?commandTimeout=30s");

  /** With binary keys and values. */
  BlockingCommands<String, String> redis;

  /** With binary keys and plain values, for commands that look inside a value. */
  BlockingCommands<String, String> text;

  Form form;

  private List<RedisServer> primaries;

  private final String group;
  private final boolean valkey = server.isValkey();
  private final Version version =
      Version.parse(server.info("server").get(valkey ? "valkey_version" : "redis_version"));
  private final Map<String, Set<String>> sent = new HashMap<>();

  /** Takes the group's name in COMMAND DOCS. */
  CommandCases(String group) {
    this.group = group;
  }

  @TestFactory
  Stream<DynamicNode> cases() {
    List<Method> cases =
        Stream.of(getClass().getDeclaredMethods())
            .filter(
                method -> method.isAnnotationPresent(Case.class) && !since(method).equals(NEVER))
            .sorted(Comparator.comparing(Method::getName))
            .toList();
    return Stream.concat(
        cases.stream().flatMap(this::runs),
        Stream.of(dynamicTest("every documented option was sent", () -> checkOptions(cases))));
  }

  private Stream<DynamicNode> runs(Method test) {
    if (!isSupported(test)) {
      return Stream.of(dynamicTest(test.getName(), () -> assumeSupported(test)));
    }
    List<RedisServer> alone = List.of(server);
    List<DynamicNode> runs = new ArrayList<>();
    for (Form form : Form.values()) {
      String name = test.getName() + ", " + form;
      runs.add(dynamicTest(name + ", RESP2", () -> run(test, form, resp2, alone)));
      runs.add(dynamicTest(name + ", RESP3", () -> run(test, form, resp3, alone)));
    }
    if (test.getAnnotation(Case.class).notOnCluster().isEmpty()) {
      runs.add(dynamicTest(test.getName() + ", on a cluster", () -> runOnCluster(test)));
    }
    return runs.stream();
  }

  /** The forms rotate, except transactions, which refuse commands for several nodes. */
  private void runOnCluster(Method test) throws Throwable {
    List<Form> forms = List.of(Form.BLOCKING, Form.ASYNC, Form.PIPELINE);
    Form chosen = forms.get(Math.floorMod(test.getName().hashCode(), forms.size()));
    run(test, chosen, CLUSTER.get().client(), CLUSTER.get().cluster().nodes());
  }

  /** Runs a command on the server, or on each node of the cluster, bypassing the client. */
  void onEachServer(String... command) {
    primaries.forEach(node -> node.call(command));
  }

  private void run(Method test, Form form, RedisClient client, List<RedisServer> primaries)
      throws Throwable {
    this.primaries = primaries;
    onEachServer("FLUSHALL");
    this.form = form;
    boolean varargs = client.equals(resp3);
    try (RedisConnection connection = client.getConnection()) {
      redis =
          form.over(
              connection,
              new Codecs<>(BinaryCodecs.KEYS, BinaryCodecs.VALUES),
              varargs,
              this::record);
      text =
          form.over(
              connection, new Codecs<>(BinaryCodecs.KEYS, Codec.STRING), varargs, this::record);
      Form.invoke(test, this);
    }
  }

  private void record(Command<?> command) {
    List<String> words =
        IntStream.range(0, command.size())
            .mapToObj(i -> new String(command.argument(i), UTF_8).toUpperCase(Locale.ROOT))
            .toList();
    for (int length = 1; length <= Math.min(2, words.size()); length++) {
      String name = String.join("|", words.subList(0, length)).toLowerCase(Locale.ROOT);
      sent.computeIfAbsent(name, _ -> new HashSet<>(UNUSED_OPTIONS)).addAll(words);
    }
  }

  private void checkOptions(List<Method> cases) {
    cases.forEach(this::assumeSupported);
    assertThat(CommandDocs.of(server))
        .filteredOn(doc -> doc.group().equals(group) && sent.containsKey(doc.name()))
        .isNotEmpty()
        .flatMap(doc ->
            doc.options().stream()
                .filter(option -> !sent.get(doc.name()).contains(option))
                .map(option -> doc.name() + " " + option)
                .toList())
        .isEmpty();
  }

  private String since(Method test) {
    Case needs = test.getAnnotation(Case.class);
    return valkey ? needs.valkey() : needs.redis();
  }

  private boolean isSupported(Method test) {
    return version.compareTo(Version.parse(since(test))) >= 0;
  }

  private void assumeSupported(Method test) {
    assumeTrue(
        isSupported(test),
        test.getName() + " needs version " + since(test) + ", but the server is at " + version);
  }

  static void assertAboutAnHour(Ttl<Duration> ttl) {
    assertThat(ttl.value()).isBetween(ofMinutes(55), HOUR);
  }

  static Scored<String> scored(String member, double score) {
    return new Scored<>(member, score);
  }

  static <V> KeyValue<String, V> pair(String key, V value) {
    return new KeyValue<>(key, value);
  }
}
