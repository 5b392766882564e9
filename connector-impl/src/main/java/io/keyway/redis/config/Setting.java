package io.keyway.redis.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one definition of a setting. Its name serves as URL parameter and as factory property.
 *
 * @param <T> the type of its value
 */
@SettingDefinitions
public final class Setting<T> {
  // Each constant below adds itself, so this has to come first.
  private static final List<Setting<?>> ALL = new ArrayList<>();

  /** Only an input: {@link Settings} keeps the URL's parts and not the URL. */
  public static final Setting<String> URL =
      secret("url", "The server and any other settings, as one URL.");

  public static final Setting<HostList> HOST =
      optional(
          "host",
          HostList::parse,
          "The server's name or IP address. Required, here or in the URL. Sentinel and Cluster take several, as in a:7000,b:7001.");
  public static final Setting<Integer> PORT =
      withDefault(
          "port",
          "6379",
          ValueParsers::parsePort,
          "The TCP port of each host that names none. For sentinels the default is 26379.");
  public static final Setting<String> USERNAME =
      optional(
          "username",
          text -> text,
          "The ACL user. Without one, a password logs in the default user.");
  public static final Setting<String> PASSWORD = secret("password", "The password to log in with.");
  public static final Setting<Path> PASSWORD_FILE =
      path(
          "passwordFile",
          "A UTF-8 file that holds the password as its only line. It can change while Keyway runs.");
  public static final Setting<String> PASSWORD_ENV = variable("passwordEnv", "the password");
  public static final Setting<SupplierSetting> CREDENTIALS_SUPPLIER =
      optional(
          "credentialsSupplier",
          SupplierSetting::parse,
          "The name of a class that supplies short-lived logins, in place of a password.");
  public static final Setting<Duration> SECRETS_CHECK_INTERVAL =
      duration(
          "secretsCheckInterval",
          "5s",
          "The interval between checks of the password and TLS files, and of a supplier whose logins have no expiry.");
  public static final Setting<Integer> DATABASE =
      withDefault(
          "database",
          "0",
          ValueParsers.integerParser(0, Integer.MAX_VALUE),
          "The number of the database.");
  public static final Setting<String> CLIENT_NAME =
      optional(
          "clientName",
          ValueParsers::parseClientName,
          "The name that CLIENT LIST shows for each socket.");
  public static final Setting<Protocol> PROTOCOL =
      withDefault(
          "protocol",
          "resp3",
          ValueParsers::parseProtocol,
          "The protocol version, resp3 or resp2. There is no fallback from one to the other.");
  public static final Setting<TopologyKind> TOPOLOGY =
      withDefault(
          "topology",
          "standalone",
          ValueParsers::parseTopology,
          "How the servers are arranged: standalone, sentinel or cluster.");
  public static final Setting<String> SENTINEL_MASTER =
      optional(
          "sentinelMaster",
          ValueParsers::parseMasterName,
          "The name under which the sentinels monitor the primary. Required with Sentinel.");
  public static final Setting<String> SENTINEL_USERNAME =
      optional(
          "sentinelUsername",
          text -> text,
          "The ACL user at the sentinels. They never get the servers' login.");
  public static final Setting<String> SENTINEL_PASSWORD =
      secret("sentinelPassword", "The password at the sentinels.");
  public static final Setting<Path> SENTINEL_PASSWORD_FILE =
      path("sentinelPasswordFile", "A file that holds sentinelPassword.");
  public static final Setting<String> SENTINEL_PASSWORD_ENV =
      variable("sentinelPasswordEnv", "sentinelPassword");
  public static final Setting<Boolean> SENTINEL_TLS =
      optional(
          "sentinelTls",
          ValueParsers::parseBoolean,
          "Whether to use TLS with the sentinels, if that differs from tls. The other TLS settings serve both.");
  public static final Setting<ReadFrom> READ_FROM =
      withDefault(
          "readFrom",
          "primary",
          ValueParsers::parseReadFrom,
          "Where reads go with Sentinel or Cluster: primary, or replica, whose data may lag.");
  public static final Setting<AddressMap> ADDRESS_MAP =
      withDefault(
          "addressMap",
          "",
          AddressMap::parse,
          "Addresses to use in place of those that Sentinel or Cluster announces, as announced=reachable pairs separated by commas.");

  public static final Setting<Duration> CONNECT_TIMEOUT =
      duration(
          "connectTimeout",
          "5s",
          "The time for name resolution, TCP, TLS and the handshake together.");
  public static final Setting<Duration> COMMAND_TIMEOUT =
      duration(
          "commandTimeout",
          "5s",
          "The time from submitting a command to its whole reply. A call or pipeline can override it.");
  public static final Setting<Duration> DRAIN_TIMEOUT =
      duration(
          "drainTimeout",
          "5s",
          "The wait for the replies of abandoned commands before their socket is closed.");

  public static final Setting<Integer> MAX_PENDING_COMMANDS =
      count(
          "maxPendingCommands",
          "1024",
          "The most unanswered commands per socket, abandoned ones included. A further quarter is reserved for threads with few asynchronous calls, and lock renewals are not counted.");
  public static final Setting<Integer> MAX_PENDING_BYTES =
      size(
          "maxPendingBytes",
          "16MiB",
          "The most bytes of unanswered commands per socket, and so the largest command. It has the same reserve as maxPendingCommands.");
  public static final Setting<Integer> MAX_PIPELINE_RESPONSE_BYTES =
      size(
          "maxPipelineResponseBytes",
          "64MiB",
          "The most memory that one pipeline's replies may hold, object overhead included.");
  public static final Setting<Integer> MAX_BUFFER_BYTES =
      size("maxBufferBytes", "64MiB", "The largest input buffer of a socket.");
  public static final Setting<Integer> MAX_MESSAGE_BYTES =
      size("maxMessageBytes", "64MiB", "The largest reply.");
  public static final Setting<Integer> MAX_BULK_BYTES =
      size("maxBulkBytes", "64MiB", "The largest string in a reply.");
  public static final Setting<Integer> MAX_LINE_BYTES =
      size("maxLineBytes", "64KiB", "The longest protocol line.");
  public static final Setting<Integer> MAX_VALUES =
      count("maxValues", "1048576", "The most values nested in one reply.");
  public static final Setting<Integer> MAX_DEPTH =
      withDefault(
          "maxDepth",
          "64",
          ValueParsers.integerParser(1, 128),
          "The deepest nesting of a reply, at most 128.");

  public static final Setting<Boolean> SHARING =
      withDefault(
          "sharing",
          "true",
          ValueParsers::parseBoolean,
          "Whether stateless commands share one socket. If false, every connection takes a lease.");
  public static final Setting<Set<String>> SHARED_COMMANDS =
      withDefault(
          "sharedCommands",
          "",
          ValueParsers::parseCommandNames,
          "Further commands, such as a module's, that keep no state on the socket and never block. Separated by commas.");
  public static final Setting<Integer> IO_THREADS =
      withDefault(
          "ioThreads",
          "1",
          ValueParsers.integerParser(1, 64),
          "The I/O threads, each with a shared socket of its own per server; at most 64. More than one helps only with many cores and callers.");
  public static final Setting<Integer> MAX_LEASES =
      count("maxLeases", "8", "The most leased sockets per server. They are opened on demand.");
  public static final Setting<Duration> MAX_IDLE_TIME =
      duration(
          "maxIdleTime",
          "4m",
          "The longest idle time after which a socket is still assumed to be open. Hosted services drop idle sockets silently.");
  public static final Setting<Integer> MAX_WAITERS =
      count(
          "maxWaiters",
          "1024",
          "The most callers waiting for a lease or for a socket that is still connecting.");
  public static final Setting<Duration> ACQUIRE_TIMEOUT =
      duration("acquireTimeout", "5s", "The wait for a lease. A call can override it.");
  public static final Setting<Duration> RESET_TIMEOUT =
      duration(
          "resetTimeout",
          "5s",
          "The time to reset a returned lease, including the wait for its earlier replies.");

  public static final Setting<Duration> SLOW_CALL_THRESHOLD =
      duration(
          "slowCallThreshold",
          "500ms",
          "A call whose reply takes longer is counted and logged. The wait of a blocking command is exempt.");
  public static final Setting<Duration> LONG_LEASE_THRESHOLD =
      duration(
          "longLeaseThreshold",
          "30s",
          "A lease that is held longer is counted and logged, with where it was taken. The wait of a blocking command is exempt.");

  public static final Setting<Integer> MAX_SUBSCRIPTIONS =
      count(
          "maxSubscriptions",
          "64",
          "The most open subscriptions. Each has a socket of its own, for any number of topics.");
  public static final Setting<Duration> HEARTBEAT_INTERVAL =
      duration(
          "heartbeatInterval",
          "15s",
          "The time between PINGs on the socket of a subscription or a near cache. The socket is replaced if it receives nothing for commandTimeout after a PING. Also the idle time before TCP keep-alive probes on every socket.");
  public static final Setting<Integer> MAX_BACKLOG_MESSAGES =
      count(
          "maxBacklogMessages",
          "65536",
          "The most messages that wait for one subscription's listener. Further ones are dropped.");
  public static final Setting<Integer> MAX_BACKLOG_BYTES =
      size(
          "maxBacklogBytes",
          "16MiB",
          "The most bytes of messages that wait for one subscription's listener. A single message may be larger.");

  public static final Setting<String> NAMESPACE =
      withDefault(
          "namespace",
          "keyway",
          text -> text,
          "The prefix of the toolkit's keys. Give each application that shares a Redis its own.");
  public static final Setting<Boolean> ACCEPT_EVICTION_RISK =
      withDefault(
          "acceptEvictionRisk",
          "false",
          ValueParsers::parseBoolean,
          "Whether to allow locks, once-only guards and delayed messages on a server whose maxmemory-policy is allkeys-*, which can evict them.");
  public static final Setting<Integer> MAX_NEAR_CACHE_BYTES =
      size(
          "maxNearCacheBytes",
          "32MiB",
          "The most memory that the near cache of one login may hold, object overhead included.");

  public static final Setting<TransactionLevel> TRANSACTION_LEVEL =
      withDefault(
          "transactionLevel",
          "none",
          ValueParsers::parseTransactionLevel,
          "How a server's factory takes part in Jakarta transactions: none, local or xa.");
  public static final Setting<Integer> MAX_ON_COMMIT_BYTES =
      size(
          "maxOnCommitBytes",
          "8MiB",
          "The most memory that one transaction's onCommit() writes may hold, object overhead included.");
  public static final Setting<Integer> MAX_COMMIT_QUEUE_BYTES =
      size(
          "maxCommitQueueBytes",
          "64MiB",
          "The most memory for committed transactions' writes that await a retry, per login. Deletes and publishes may use twice that.");
  public static final Setting<Integer> MAX_COMMIT_LEASES =
      count(
          "maxCommitLeases",
          "8",
          "The most leased sockets per server that prepare and commit transactions, apart from maxLeases.");
  public static final Setting<Path> DATA_DIRECTORY =
      path(
          "dataDirectory",
          "Where this node keeps its XA identity, and queued writes while redis.rar is stopped. By default, keyway in the server's data directory.");
  public static final Setting<Integer> XA_REPLICAS =
      withDefault(
          "xaReplicas",
          "0",
          ValueParsers.integerParser(0, Integer.MAX_VALUE),
          "How many replicas must confirm each XA prepare and commit.");
  public static final Setting<Boolean> XA_FSYNC =
      withDefault(
          "xaFsync",
          "false",
          ValueParsers::parseBoolean,
          "Whether each XA prepare and commit waits for the AOF, of the primary and of xaReplicas replicas. Needs Redis 7.2.");
  public static final Setting<Duration> XA_RETENTION =
      duration("xaRetention", "10m", "How long Redis keeps the record of a finished XA branch.");

  public static final Setting<Boolean> TLS =
      withDefault(
          "tls",
          "false",
          ValueParsers::parseBoolean,
          "Whether to use TLS. A rediss:// or valkeys:// URL turns it on.");
  public static final Setting<String> TLS_SERVER_NAME =
      optional(
          "tlsServerName",
          ValueParsers::parseHost,
          "The name to verify the server's certificate against, in place of the host.");
  public static final Setting<Path> TLS_CERTIFICATE_AUTHORITY =
      path(
          "tlsCertificateAuthority",
          "A PEM or DER file of certificates to trust, in place of the JVM's trust store.");
  public static final Setting<Path> TLS_CERTIFICATE_FILE =
      path(
          "tlsCertificateFile",
          "A PEM or DER file with the client's certificate and its chain, for mutual TLS.");
  public static final Setting<Path> TLS_PRIVATE_KEY_FILE =
      path(
          "tlsPrivateKeyFile",
          "A PEM or DER file with the client's private key, unless the certificate's file holds it.");
  public static final Setting<String> TLS_PRIVATE_KEY_PASSWORD =
      secret(
          "tlsPrivateKeyPassword",
          "The password of an encrypted private key, in a PEM file or in the key store.");
  public static final Setting<Path> TLS_PRIVATE_KEY_PASSWORD_FILE =
      path("tlsPrivateKeyPasswordFile", "A file that holds tlsPrivateKeyPassword.");
  public static final Setting<String> TLS_PRIVATE_KEY_PASSWORD_ENV =
      variable("tlsPrivateKeyPasswordEnv", "tlsPrivateKeyPassword");
  public static final Setting<Path> TLS_TRUST_STORE =
      path(
          "tlsTrustStore",
          "A PKCS12 or JKS store of certificates to trust, in place of the JVM's trust store.");
  public static final Setting<String> TLS_TRUST_STORE_PASSWORD =
      secret("tlsTrustStorePassword", "The trust store's password.");
  public static final Setting<Path> TLS_KEY_STORE =
      path(
          "tlsKeyStore",
          "A PKCS12 or JKS store with the client's key and certificate, for mutual TLS.");
  public static final Setting<String> TLS_KEY_STORE_PASSWORD =
      secret("tlsKeyStorePassword", "The key store's password.");
  public static final Setting<Path> TLS_KEY_STORE_PASSWORD_FILE =
      path("tlsKeyStorePasswordFile", "A file that holds tlsKeyStorePassword.");
  public static final Setting<String> TLS_KEY_STORE_PASSWORD_ENV =
      variable("tlsKeyStorePasswordEnv", "tlsKeyStorePassword");

  private final String name;
  private final String description;
  private final Function<String, T> parser;
  private final @Nullable String defaultText;
  private final boolean secret;

  private Setting(
      String name,
      @Nullable String defaultText,
      Function<String, T> parser,
      boolean secret,
      String description) {
    this.name = name;
    this.defaultText = defaultText;
    this.parser = parser;
    this.secret = secret;
    this.description = description;
    ALL.add(this);
  }

  private static <T> Setting<T> withDefault(
      String name, String defaultText, Function<String, T> parser, String description) {
    return new Setting<>(name, defaultText, parser, false, description);
  }

  private static <T> Setting<T> optional(
      String name, Function<String, T> parser, String description) {
    return new Setting<>(name, null, parser, false, description);
  }

  private static Setting<String> secret(String name, String description) {
    return new Setting<>(name, null, text -> text, true, description);
  }

  private static Setting<Path> path(String name, String description) {
    return optional(name, ValueParsers::parsePath, description);
  }

  private static Setting<String> variable(String name, String content) {
    String description = "The name of an environment variable that holds " + content + ".";
    return optional(name, ValueParsers::parseVariableName, description);
  }

  private static Setting<Duration> duration(String name, String defaultText, String description) {
    return withDefault(name, defaultText, ValueParsers::parseDuration, description);
  }

  private static Setting<Integer> size(String name, String defaultText, String description) {
    return withDefault(name, defaultText, ValueParsers::parseSize, description);
  }

  private static Setting<Integer> count(String name, String defaultText, String description) {
    return withDefault(
        name, defaultText, ValueParsers.integerParser(1, Integer.MAX_VALUE), description);
  }

  /** Returns every setting, in the order of the manual. */
  public static List<Setting<?>> all() {
    return List.copyOf(ALL);
  }

  /** Returns the name, which is matched without regard to letter case. */
  public String name() {
    return name;
  }

  /** Returns what the setting means, as plain text for an administrator. */
  public String description() {
    return description;
  }

  /** Returns the default in its text form, if there is one. */
  public Optional<String> defaultText() {
    return Optional.ofNullable(defaultText).filter(text -> !text.isEmpty());
  }

  /** Returns whether the value must never be shown. */
  public boolean isSecret() {
    return secret;
  }

  Optional<T> defaultValue() {
    return Optional.ofNullable(defaultText).map(parser);
  }

  /** Parses {@code rawValue}. A blank value counts as not set: admin consoles submit those. */
  Optional<T> parse(String rawValue) {
    String text = secret ? rawValue : ValueParsers.stripQuotes(rawValue);
    try {
      return text.isBlank() ? Optional.empty() : Optional.of(parser.apply(text));
    } catch (ValueParsers.InvalidValueException e) {
      throw Settings.invalid(name + " " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
