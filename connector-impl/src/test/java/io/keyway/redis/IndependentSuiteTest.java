package io.keyway.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.GsonBuilder;
import com.google.gson.ToNumberPolicy;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Runs cts.json of tair-opensource/resp-compatibility (MIT) through the raw API, in RESP2, whose
 * shapes it expects. Cases that read subscribe confirmations as replies are excluded, since raw
 * calls refuse those commands, and so are cases for commands newer than the server.
 */
@EnabledIfSystemProperty(
    named = "resp.compatibility",
    matches = ".+",
    disabledReason = "needs -Dresp.compatibility=<path of cts.json>")
class IndependentSuiteTest {
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|[^ ]+");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(x\\p{XDigit}{2}|.)");

  record Case(
      String name,
      List<String> command,
      List<Object> result,
      String since,
      String tags,
      boolean skipped,
      boolean commandBinary,
      boolean sortResult,
      boolean floatResult) {}

  @AutoClose RedisServer server;
  @AutoClose RedisCluster cluster;
  @AutoClose RedisClient client;

  @TestFactory
  Stream<DynamicTest> standaloneCases() throws Exception {
    server = RedisServer.start();
    client = RedisClient.create(server.url() + "?protocol=resp2");
    return loadCases("standalone", List.of(server));
  }

  @TestFactory
  Stream<DynamicTest> clusterCases() throws Exception {
    cluster = RedisCluster.builder().withoutReplicas().nodeTimeout(Duration.ofMinutes(1)).start();
    client = RedisClient.create(cluster.url() + "&protocol=resp2");
    return loadCases("cluster", cluster.nodes());
  }

  /** A case without a tag applies to both standalone and cluster. */
  private Stream<DynamicTest> loadCases(String tag, List<RedisServer> primaries) throws Exception {
    Case[] cases =
        new GsonBuilder()
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
            .setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE)
            .create()
            .fromJson(
                Files.readString(Path.of(System.getProperty("resp.compatibility"))), Case[].class);
    int[] serverVersion = parseVersion(primaries.get(0).info("server").get("redis_version"));
    return Arrays.stream(cases)
        .filter(each -> !each.skipped() && (each.tags() == null || each.tags().equals(tag)))
        .filter(each -> !each.command().get(0).matches("[ps]?(un)?subscribe .*"))
        .filter(each -> Arrays.compare(parseVersion(each.since()), serverVersion) <= 0)
        .map(each -> dynamicTest(each.name(), () -> runCase(each, primaries)));
  }

  private static int[] parseVersion(String text) {
    return Arrays.stream(text.split("\\.")).mapToInt(Integer::parseInt).toArray();
  }

  private void runCase(Case each, List<RedisServer> primaries) {
    primaries.forEach(node -> node.call("FLUSHALL"));
    try (RedisConnection connection = client.getConnection()) {
      for (int i = 0; i < each.command().size(); i++) {
        Reply reply =
            connection.execute(splitArguments(each.command().get(i), each.commandBinary()));
        assertThat(normalize(toPlainValue(reply), each))
            .as(each.command().get(i))
            .isEqualTo(normalize(each.result().get(i), each));
      }
    }
  }

  private static byte[][] splitArguments(String line, boolean binary) {
    return WORD.matcher(line)
        .results()
        .map(word -> word.group(1) != null ? word.group(1) : word.group())
        .map(word -> binary ? unescape(word).getBytes(ISO_8859_1) : word.getBytes(UTF_8))
        .toArray(byte[][]::new);
  }

  private static String unescape(String word) {
    return ESCAPE
        .matcher(word)
        .replaceAll(escape ->
            Matcher.quoteReplacement(
                switch (escape.group(1).charAt(0)) {
                  case 'x' ->
                      Character.toString(Integer.parseInt(escape.group(1).substring(1), 16));
                  case 'a' -> "\7";
                  default -> escape.group().translateEscapes();
                }));
  }

  private static Object toPlainValue(Reply reply) {
    return switch (reply.type()) {
      case INTEGER -> reply.asLong();
      case ARRAY -> reply.asList().stream().map(IndependentSuiteTest::toPlainValue).toList();
      default -> reply.asString();
    };
  }

  /** Sorts the innermost lists and rounds decimals, where the case allows that. */
  private static Object normalize(Object value, Case each) {
    if (value instanceof List<?> list) {
      List<Object> elements = new ArrayList<>();
      list.forEach(element -> elements.add(normalize(element, each)));
      if (each.sortResult() && elements.stream().noneMatch(List.class::isInstance)) {
        elements.sort(Comparator.comparing(String::valueOf));
      }
      return elements;
    }
    return each.floatResult() && value instanceof String text && text.matches("-?\\d+\\.\\d+")
        ? (Object) Math.round(Double.parseDouble(text) * 100)
        : value;
  }
}
