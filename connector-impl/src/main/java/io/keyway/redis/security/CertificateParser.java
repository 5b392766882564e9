package io.keyway.redis.security;

import static java.util.Comparator.comparing;

import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.util.io.pem.PemObject;

/** Parses X.509 certificates and PKCS#7 bundles, in PEM or DER. */
final class CertificateParser {
  private CertificateParser() {}

  /** Returns the file's distinct certificates, at least one. */
  static List<X509Certificate> parseAll(PemFile file) throws CertificateException {
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    List<X509Certificate> certificates = new ArrayList<>();
    for (PemObject block : file.findBlocks("(X509 |TRUSTED )?CERTIFICATE|PKCS7")) {
      var content = new ByteArrayInputStream(block.getContent());
      try {
        if (block.getType().startsWith("TRUSTED")) {
          // OpenSSL's trust attributes follow the certificate.
          certificates.add((X509Certificate) factory.generateCertificate(content));
        } else {
          factory
              .generateCertificates(content)
              .forEach(each -> certificates.add((X509Certificate) each));
        }
      } catch (CertificateException e) {
        throw new CertificateException(
            file.isPem()
                ? "a certificate is invalid: " + e.getMessage()
                : file.describeMissing("CERTIFICATE"),
            e);
      }
    }
    if (certificates.isEmpty()) {
      throw new CertificateException(file.describeMissing("CERTIFICATE"));
    }
    return certificates.stream().distinct().toList();
  }

  /** Returns the leaf certificate followed by its issuers, regardless of the order in the file. */
  static List<X509Certificate> parseChain(PemFile file) throws CertificateException {
    List<X509Certificate> remaining = new ArrayList<>(parseAll(file));
    List<X509Certificate> chain = new ArrayList<>();
    Optional<X509Certificate> next = Optional.of(findLeaf(remaining));
    while (next.isPresent()) {
      X509Certificate current = next.get();
      chain.add(current);
      remaining.remove(current);
      next = remaining.stream().filter(candidate -> isIssuerOf(candidate, current)).findFirst();
    }
    return chain;
  }

  /** Returns the first certificate that issued no other one, preferring one that is not a CA. */
  private static X509Certificate findLeaf(List<X509Certificate> certificates) {
    return certificates.stream()
        .filter(candidate -> certificates.stream().noneMatch(other -> isIssuerOf(candidate, other)))
        .min(comparing(candidate -> candidate.getBasicConstraints() >= 0))
        .orElse(certificates.getFirst());
  }

  private static boolean isIssuerOf(X509Certificate issuer, X509Certificate subject) {
    return !issuer.equals(subject)
        && issuer.getSubjectX500Principal().equals(subject.getIssuerX500Principal());
  }
}
