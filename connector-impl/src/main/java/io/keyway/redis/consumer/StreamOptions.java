package io.keyway.redis.consumer;

import static io.keyway.redis.consumer.ActivationProperties.createInvalidException;

import io.keyway.redis.config.ValueParsers;
import io.keyway.redis.messaging.StreamKeys;
import java.time.Duration;
import java.util.function.Function;

/**
 * The validated activation properties of a stream's bean. docs/messaging.md explains each.
 *
 * @param startAt as XGROUP CREATE takes it
 * @param typed whether entries are typed messages, with an ordering key and a time to live
 */
public record StreamOptions(
    String stream,
    String group,
    String startAt,
    int concurrency,
    int batchSize,
    int maxDeliveries,
    Duration retryDelay,
    Duration maxRetryDelay,
    Duration claimAfter,
    boolean trimAcknowledged,
    Duration stopTimeout,
    boolean typed) {

  /** A shorter value leaves a consumer no time to renew its pending entries. */
  private static final Duration MIN_CLAIM_AFTER = Duration.ofSeconds(1);

  private static final Duration DEFAULT_MAX_RETRY_DELAY = Duration.ofMinutes(1);

  public static StreamOptions of(ActivationProperties properties) {
    return parseOptions(properties, false);
  }

  /**
   * Returns the options for typed messages. Their stream is a name until {@link #resolveStream}.
   */
  public static StreamOptions ofTyped(ActivationProperties properties) {
    return parseOptions(properties, true);
  }

  private static StreamOptions parseOptions(ActivationProperties properties, boolean typed) {
    Duration retryDelay = properties.parseValue("retryDelay", "1s", ValueParsers::parseDuration);
    Duration defaultMaxDelay =
        retryDelay.compareTo(DEFAULT_MAX_RETRY_DELAY) > 0 ? retryDelay : DEFAULT_MAX_RETRY_DELAY;
    return new StreamOptions(
        properties.getRequired("stream"),
        typed
            ? properties.parseValue("group", "default", Function.identity())
            : properties.getRequired("group"),
        properties.parseValue("startAt", "beginning", StreamOptions::parseStartPosition),
        properties.parseValue("concurrency", "1", ValueParsers.integerParser(1, 1000)),
        properties.parseValue("batchSize", "256", ValueParsers.integerParser(1, 10_000)),
        properties.parseValue(
            "maxDeliveries", "10", ValueParsers.integerParser(1, Integer.MAX_VALUE)),
        retryDelay,
        properties.parseValue(
            "maxRetryDelay", defaultMaxDelay.toString(), ValueParsers::parseDuration),
        properties.parseValue("claimAfter", "30s", ValueParsers::parseDuration),
        properties.parseValue(
            "trimAcknowledged", Boolean.toString(typed), ValueParsers::parseBoolean),
        properties.stopTimeout(),
        typed);
  }

  public StreamOptions {
    if (maxRetryDelay.compareTo(retryDelay) < 0) {
      throw createInvalidException("maxRetryDelay must not be shorter than retryDelay");
    }
    if (claimAfter.compareTo(MIN_CLAIM_AFTER) < 0) {
      throw createInvalidException("claimAfter must be at least 1s");
    }
  }

  /** Returns these options with the stream's key, which for typed messages has the namespace. */
  StreamOptions resolveStream(String namespace) {
    String key = typed ? StreamKeys.ofTyped(namespace, stream).stream() : stream;
    return new StreamOptions(
        key,
        group,
        startAt,
        concurrency,
        batchSize,
        maxDeliveries,
        retryDelay,
        maxRetryDelay,
        claimAfter,
        trimAcknowledged,
        stopTimeout,
        typed);
  }

  /** Returns the delay between a failed delivery and the next, which doubles each time. */
  long computeRetryDelayMillis(long deliveryCount) {
    return (long)
        Math.min(
            retryDelay.toMillis() * Math.pow(2, deliveryCount - 1.0),
            (double) maxRetryDelay.toMillis());
  }

  private static String parseStartPosition(String text) {
    return switch (ValueParsers.toLowerCase(text)) {
      case "beginning", "earliest" -> "0";
      case "end", "latest", "$" -> "$";
      default -> {
        if (!text.matches("\\d{1,19}(-\\d{1,19})?")) {
          throw new ValueParsers.InvalidValueException(
              "must be beginning, end or an id such as 1700000000000-0");
        }
        yield text;
      }
    };
  }
}
