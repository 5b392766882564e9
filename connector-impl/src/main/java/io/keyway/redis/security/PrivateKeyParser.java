package io.keyway.redis.security;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.util.io.pem.PemObject;
import org.jspecify.annotations.Nullable;

/**
 * Parses a PKCS#8, PKCS#1 or SEC1 private key, in PEM or DER. Bouncy Castle only parses: the key
 * comes from the JVM's providers, and no provider is registered.
 */
final class PrivateKeyParser {
  private PrivateKeyParser() {}

  /**
   * Returns the first private key in {@code file}.
   *
   * @param algorithm the algorithm of the certificate's public key
   * @param password ignored unless the key is encrypted
   */
  static PrivateKey parse(PemFile file, String algorithm, @Nullable String password)
      throws GeneralSecurityException {
    List<PemObject> blocks = file.findBlocks("(RSA |EC |ENCRYPTED )?PRIVATE KEY");
    if (blocks.isEmpty()) {
      throw new KeyException(file.describeMissing("PRIVATE KEY"));
    }
    byte[] pkcs8;
    boolean decrypted = false;
    try {
      byte[] plaintext = KeyDecryptor.decryptIfEncrypted(blocks.getFirst(), password);
      decrypted = plaintext != null;
      pkcs8 = convertToPkcs8(plaintext != null ? plaintext : blocks.getFirst().getContent());
    } catch (IOException | RuntimeException e) { // The ASN.1 classes throw several unchecked types.
      // A wrong password can produce valid padding, and then fails only here.
      throw new KeyException(
          decrypted
              ? KeyDecryptor.WRONG_PASSWORD_MESSAGE
              : file.isPem() ? "the private key is corrupt" : file.describeMissing("PRIVATE KEY"),
          e);
    }
    try {
      return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    } catch (InvalidKeySpecException e) {
      throw new KeyException(
          "the certificate in tlsCertificateFile requires an %s key, and this JVM cannot load the key as one: %s"
              .formatted(algorithm, TlsFailures.getRootMessage(e)),
          e);
    }
  }

  /** DER has no type label, so the format is determined by the element after the version. */
  private static byte[] convertToPkcs8(byte[] der) throws IOException {
    ASN1Sequence key = ASN1Sequence.getInstance(der);
    PrivateKeyInfo pkcs8 =
        switch (key.getObjectAt(1)) {
          case ASN1Integer _ ->
              new PrivateKeyInfo(
                  new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
                  RSAPrivateKey.getInstance(key));
          case ASN1OctetString _ ->
              new PrivateKeyInfo(
                  new AlgorithmIdentifier(
                      X9ObjectIdentifiers.id_ecPublicKey,
                      ECPrivateKey.getInstance(key).getParametersObject()),
                  key);
          default -> PrivateKeyInfo.getInstance(key);
        };
    return pkcs8.getEncoded();
  }
}
