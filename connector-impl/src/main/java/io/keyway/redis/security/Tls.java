package io.keyway.redis.security;

import static io.keyway.redis.RedisException.Reason.INVALID_SETTINGS;

import io.keyway.redis.RedisException;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;

/**
 * The TLS context of one client. It uses the JDK's {@link SSLContext} directly, because Netty's
 * builder replaces the JVM's cipher suites with its own list. It holds no native resource and needs
 * no closing. The certificate chain and the host name are always verified.
 */
public final class Tls {
  private final SSLContext context;
  private final Settings settings;
  private final String fingerprint;

  private Tls(SSLContext context, Settings settings, String fingerprint) {
    this.context = context;
    this.settings = settings;
    this.fingerprint = fingerprint;
  }

  /**
   * Reads the certificates and keys that the settings name. This may block.
   *
   * @throws RedisException with reason {@code INVALID_SETTINGS}, naming the setting and its file
   */
  static Tls load(Settings settings) {
    TlsFiles files = new TlsFiles(settings);
    // Computed before loading, so that a concurrent change is detected by the next check.
    String fingerprint = files.computeFingerprint();
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      TrustManager[] trustManagers = files.loadTrustManagers();
      context.init(files.loadKeyManagers(), trustManagers, null);
      return new Tls(context, settings, fingerprint);
    } catch (GeneralSecurityException e) {
      String message = "cannot initialize TLS: " + TlsFailures.getRootMessage(e);
      throw new RedisException(INVALID_SETTINGS, false, message, e);
    }
  }

  boolean hasClientCertificate() {
    return settings.find(Setting.TLS_CERTIFICATE_FILE).isPresent()
        || settings.find(Setting.TLS_KEY_STORE).isPresent();
  }

  /** Returns whether the files are unchanged since {@link #load}. This may block. */
  boolean isUpToDate() {
    return fingerprint.equals(new TlsFiles(settings).computeFingerprint());
  }

  /** Returns the handler for one socket. It has no handshake timeout: the caller has a deadline. */
  public SslHandler newHandler(Address address) {
    // Certificates and SNI omit the trailing dot of an absolute name.
    String serverName =
        settings.find(Setting.TLS_SERVER_NAME).orElse(address.host()).replaceFirst("\\.$", "");
    SSLEngine engine = context.createSSLEngine(serverName, address.port());
    engine.setUseClientMode(true); // Selects the JVM's client protocols and cipher suites.
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    setServerName(parameters, serverName);
    engine.setSSLParameters(parameters);
    SslHandler handler = new SslHandler(engine);
    handler.setHandshakeTimeoutMillis(0);
    return handler;
  }

  /** By default the JDK sends SNI only for names with a dot, which service names often lack. */
  private static void setServerName(SSLParameters parameters, String serverName) {
    if (NetUtil.isValidIpV4Address(serverName) || NetUtil.isValidIpV6Address(serverName)) {
      return;
    }
    try {
      parameters.setServerNames(List.of(new SNIHostName(serverName)));
    } catch (IllegalArgumentException _) {
      // SNI does not allow this name. Host name verification reports it.
    }
  }
}
