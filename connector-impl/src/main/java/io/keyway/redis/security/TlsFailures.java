package io.keyway.redis.security;

import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Objects;
import javax.net.ssl.SSLException;

/** Describes the cause of a TLS failure, and names the settings that affect it. */
public final class TlsFailures {
  private TlsFailures() {}

  /** Returns a one-line description of {@code handshakeFailure}. */
  public static String describe(Throwable handshakeFailure) {
    String detail = getRootMessage(handshakeFailure);
    return describeCause(handshakeFailure, detail) + " (" + detail + ")";
  }

  private static String describeCause(Throwable failure, String detail) {
    if (isCausedBy(failure, CertificateExpiredException.class)) {
      return "the server's certificate has expired: renew it, or check this machine's clock";
    }
    if (isCausedBy(failure, CertificateNotYetValidException.class)) {
      return "the server's certificate is not valid yet: check this machine's clock";
    }
    if (isCausedBy(failure, CertPathBuilderException.class)
        || isCausedBy(failure, CertPathValidatorException.class)) {
      return "the server's certificate is from an unknown CA: set tlsCertificateAuthority or tlsTrustStore to the CA that signed it";
    }
    // The JDK distinguishes the remaining causes only by their messages.
    if (detail.matches(".*No (subject alternative|name matching).*")) {
      return "the server's certificate is for another name: connect by a name in the certificate, or set tlsServerName to one";
    }
    if (detail.contains("non-LDH")) {
      return "Java cannot verify a host name with an underscore: set tlsServerName to a name in the server's certificate";
    }
    if (detail.matches(".*alert: (certificate_\\w+|\\w+_certificate|unknown_ca|decrypt_error).*")) {
      return "the server requires a client certificate that it trusts: check tlsCertificateFile and tlsPrivateKeyFile, or tlsKeyStore";
    }
    if (detail.contains("protocol_version") || detail.contains("No appropriate protocol")) {
      return "no TLS version and cipher suite is enabled in both the server and this JVM: check jdk.tls.client.protocols, jdk.tls.client.cipherSuites and jdk.tls.disabledAlgorithms";
    }
    if (detail.contains("alert: handshake_failure")) {
      // TLS 1.2 uses the same alert for both causes.
      return "the server requires a client certificate (set tlsCertificateFile or tlsKeyStore), or shares no cipher suite with this JVM";
    }
    if (isCausedBy(failure, NotSslRecordException.class)) {
      return "the server does not use TLS on this port: check port, or use a redis:// url";
    }
    if (isCausedBy(failure, ClosedChannelException.class) || isConnectionReset(failure)) {
      return "the server closed the connection during the TLS handshake, as it does if port is not its TLS port, if it requires a client certificate (tlsCertificateFile), or if maxclients is reached";
    }
    return "the TLS handshake failed";
  }

  /** Detects a TCP reset or a broken pipe, which can arrive before the server's alert. */
  private static boolean isConnectionReset(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause != null
        ? isConnectionReset(cause)
        : failure instanceof IOException && !(failure instanceof SSLException);
  }

  private static boolean isCausedBy(Throwable failure, Class<? extends Throwable> type) {
    return type.isInstance(failure)
        || (failure.getCause() != null && isCausedBy(failure.getCause(), type));
  }

  static String getRootMessage(Throwable failure) {
    Throwable cause = failure.getCause();
    if (cause != null) {
      return getRootMessage(cause);
    }
    return Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName())
        .replaceAll("\\s+", " ");
  }
}
