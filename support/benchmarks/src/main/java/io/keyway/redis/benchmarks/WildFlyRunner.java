package io.keyway.redis.benchmarks;

import io.keyway.redis.fixtures.WildFly;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs trials in a WildFly, which starts on demand and is replaced after a failure. */
final class WildFlyRunner implements Runner {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final List<String> jvmFlags;
  private final String transactionLevel;
  private @Nullable WildFly server;

  WildFlyRunner(List<String> jvmFlags, String transactionLevel) {
    this.jvmFlags = jvmFlags;
    this.transactionLevel = transactionLevel;
  }

  @Override
  public boolean isCold() {
    return server == null;
  }

  @Override
  public int coldWarmUpFactor() {
    return 12;
  }

  @Override
  public Trial.Outcome run(Trial trial) {
    if (server == null) {
      server =
          WildFlyInstallation.server()
              .property("redis.url", trial.url() + "?transactionLevel=" + transactionLevel)
              .javaOptions(jvmFlags.toArray(String[]::new))
              .start();
    }
    Trial.Outcome outcome = exchange(server, trial);
    if (outcome instanceof Trial.Failed) {
      System.err.print(server.log());
      close();
    }
    return outcome;
  }

  @Override
  public void close() {
    if (server != null) {
      server.close();
      server = null;
    }
  }

  private Trial.Outcome exchange(WildFly server, Trial trial) {
    try {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(server.url() + WildFlyInstallation.TRIAL_PATH))
              .timeout(OVERRUN_TIMEOUT.plus(trial.warmUp()).plus(trial.length()))
              .POST(BodyPublishers.ofString(MessageCodec.encode(trial)))
              .build();
      HttpResponse<String> response = http.send(request, BodyHandlers.ofString());
      return MessageCodec.isMessage(response.body())
          ? MessageCodec.decode(response.body(), Trial.Outcome.class)
          : new Trial.Failed("WildFly answered with status " + response.statusCode());
    } catch (IOException e) {
      return new Trial.Failed(e.toString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new Trial.Failed(e.toString());
    }
  }
}
