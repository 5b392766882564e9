package io.keyway.redis.security;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.keyway.redis.Credentials;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.eventloop.SharedRegistry;
import io.keyway.redis.util.Deadline;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one client's login and TLS context come from. Clients that name the same files or supplier
 * share them, so one that starts in the middle of a rotation knows what has worked so far. Once
 * made, it is used on the loop.
 */
public record SecretSources(
    RefreshingValue<Credentials> login, @Nullable RefreshingValue<Tls> tls) {
  private static final List<Setting<?>> LOGIN =
      List.of(Setting.USERNAME, Setting.PASSWORD_FILE, Setting.CREDENTIALS_SUPPLIER);

  /** Reads the TLS files, if any, and throws if they cannot be used. */
  public static SecretSources of(IoThread io, Settings settings) {
    return new SecretSources(
        login(io, settings), settings.get(Setting.TLS) ? tls(io, settings) : null);
  }

  private static RefreshingValue<Credentials> login(IoThread io, Settings settings) {
    RefreshingValue.Source<Credentials> source;
    if (settings.find(Setting.CREDENTIALS_SUPPLIER).isPresent()) {
      source = new SupplierCredentialSource(settings);
    } else if (settings.find(Setting.PASSWORD_FILE).isPresent()) {
      source = new PasswordFile(settings);
    } else {
      return new RefreshingValue<>(io, null, configuredLogin(settings), 0);
    }
    return io.registry()
        .getOrCreate(
            new LoginKey(key(settings, LOGIN::contains)),
            () -> new RefreshingValue<>(io, source, null, timeout(settings)));
  }

  private static Credentials configuredLogin(Settings settings) {
    return new Credentials(
        settings.find(Setting.USERNAME).orElse(null), settings.readPassword().orElse(""));
  }

  private static RefreshingValue<Tls> tls(IoThread io, Settings settings) {
    return io.registry()
        .getOrCreate(
            new TlsKey(key(settings, setting -> setting.name().startsWith("tls"))),
            () -> {
              Tls first = io.executors().callOnNewThread(() -> Tls.load(settings));
              boolean fromFiles = !new TlsFiles(settings).listPaths().isEmpty();
              return new RefreshingValue<>(
                  io, fromFiles ? new TlsContexts(settings) : null, first, timeout(settings));
            });
  }

  private static long timeout(Settings settings) {
    return Deadline.nanos(settings.get(Setting.CONNECT_TIMEOUT));
  }

  private static List<?> key(Settings settings, Predicate<Setting<?>> matters) {
    return Stream.concat(
            Setting.all().stream().filter(matters),
            Stream.of(Setting.CONNECT_TIMEOUT, Setting.SECRETS_CHECK_INTERVAL))
        .map(setting -> List.of(setting, settings.find(setting)))
        .toList();
  }

  public boolean canChange() {
    return login.canChange() || (tls != null && tls.canChange());
  }

  public CompletableFuture<Secrets> latest() {
    CompletableFuture<@Nullable Tls> context =
        tls == null ? completedFuture(null) : tls.latest().thenApply(same -> same);
    return login.latest().thenCombine(context, Secrets::new);
  }

  public Secrets acceptedOr(Secrets latest) {
    Tls context = latest.tls();
    return new Secrets(
        login.acceptedOr(latest.login()),
        tls == null || context == null ? null : tls.acceptedOr(context));
  }

  public void accept(Secrets working) {
    login.accept(working.login());
    Tls context = working.tls();
    if (tls != null && context != null) {
      tls.accept(context);
    }
  }

  private record LoginKey(List<?> settingValues)
      implements SharedRegistry.Key<RefreshingValue<Credentials>> {}

  private record TlsKey(List<?> settingValues)
      implements SharedRegistry.Key<RefreshingValue<Tls>> {}

  private record PasswordFile(Settings settings) implements RefreshingValue.Source<Credentials> {
    @Override
    public Credentials read(@Nullable Credentials last) {
      return configuredLogin(settings);
    }

    @Override
    public String toString() {
      return "passwordFile " + settings.get(Setting.PASSWORD_FILE);
    }
  }

  private record TlsContexts(Settings settings) implements RefreshingValue.Source<Tls> {
    @Override
    public Tls read(@Nullable Tls last) {
      return last != null && last.isUpToDate() ? last : Tls.load(settings);
    }

    @Override
    public String toString() {
      return "the TLS files " + new TlsFiles(settings).listPaths();
    }
  }
}
