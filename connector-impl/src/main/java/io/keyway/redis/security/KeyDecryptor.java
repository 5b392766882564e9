package io.keyway.redis.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.KeyDerivationFunc;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.util.io.pem.PemHeader;
import org.bouncycastle.util.io.pem.PemObject;
import org.jspecify.annotations.Nullable;

/** Decrypts private keys in encrypted PKCS#8 and in OpenSSL's traditional format. */
final class KeyDecryptor {
  static final String WRONG_PASSWORD_MESSAGE =
      "the key cannot be decrypted: check tlsPrivateKeyPassword";

  private static final int OPENSSL_SALT_BYTES = 8;

  /** A block cipher in CBC mode, with its identifiers in both formats. */
  private record CbcCipher(
      String opensslName, ASN1ObjectIdentifier oid, String algorithm, int keyBits) {
    byte[] decrypt(byte[] key, byte[] iv, byte[] ciphertext) throws GeneralSecurityException {
      Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
      cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, algorithm), new IvParameterSpec(iv));
      return cipher.doFinal(ciphertext);
    }
  }

  private static final List<CbcCipher> CIPHERS =
      List.of(
          new CbcCipher("AES-128-CBC", NISTObjectIdentifiers.id_aes128_CBC, "AES", 128),
          new CbcCipher("AES-192-CBC", NISTObjectIdentifiers.id_aes192_CBC, "AES", 192),
          new CbcCipher("AES-256-CBC", NISTObjectIdentifiers.id_aes256_CBC, "AES", 256),
          new CbcCipher("DES-EDE3-CBC", PKCSObjectIdentifiers.des_EDE3_CBC, "DESede", 192));

  private static final Map<ASN1ObjectIdentifier, String> PBKDF2_ALGORITHMS =
      Map.of(
          PKCSObjectIdentifiers.id_hmacWithSHA1, "PBKDF2WithHmacSHA1",
          PKCSObjectIdentifiers.id_hmacWithSHA224, "PBKDF2WithHmacSHA224",
          PKCSObjectIdentifiers.id_hmacWithSHA256, "PBKDF2WithHmacSHA256",
          PKCSObjectIdentifiers.id_hmacWithSHA384, "PBKDF2WithHmacSHA384",
          PKCSObjectIdentifiers.id_hmacWithSHA512, "PBKDF2WithHmacSHA512");

  private KeyDecryptor() {}

  /** Returns the key's DER encoding, or null if {@code block} is not encrypted. */
  static byte @Nullable [] decryptIfEncrypted(PemObject block, @Nullable String password)
      throws IOException, GeneralSecurityException {
    try {
      for (Object each : block.getHeaders()) {
        if (each instanceof PemHeader header && header.getName().equals("DEK-Info")) {
          return decryptTraditional(
              header.getValue(), block.getContent(), requirePassword(password));
        }
      }
      // An unencrypted key starts with a version number instead of an algorithm identifier.
      ASN1Sequence key = ASN1Sequence.getInstance(block.getContent());
      return key.getObjectAt(0) instanceof ASN1Sequence
          ? decryptPkcs8(EncryptedPrivateKeyInfo.getInstance(key), requirePassword(password))
          : null;
    } catch (BadPaddingException e) {
      throw new KeyException(WRONG_PASSWORD_MESSAGE, e);
    } catch (NoSuchAlgorithmException e) {
      throw new KeyException(
          "the key's encryption is not supported ("
              + e.getMessage()
              + "): re-encrypt it with openssl pkcs8 -topk8 -v2 aes256",
          e);
    }
  }

  private static String requirePassword(@Nullable String password) throws KeyException {
    if (password == null) {
      throw new KeyException("the key is encrypted: set tlsPrivateKeyPassword");
    }
    return password;
  }

  private static byte[] decryptTraditional(String dekInfo, byte[] ciphertext, String password)
      throws GeneralSecurityException {
    String[] cipherAndIv = dekInfo.split(",", 2);
    CbcCipher cipher = findCipher(cipherAndIv[0]);
    byte[] iv = HexFormat.of().parseHex(cipherAndIv[1]);
    // OpenSSL's EVP_BytesToKey. Bouncy Castle's version would add 170 classes to the archive.
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    ByteArrayOutputStream key = new ByteArrayOutputStream();
    for (byte[] digest = {}; key.size() < cipher.keyBits() / Byte.SIZE; key.writeBytes(digest)) {
      md5.update(digest);
      md5.update(password.getBytes(UTF_8));
      digest = md5.digest(Arrays.copyOf(iv, OPENSSL_SALT_BYTES));
    }
    return cipher.decrypt(
        Arrays.copyOf(key.toByteArray(), cipher.keyBits() / Byte.SIZE), iv, ciphertext);
  }

  private static byte[] decryptPkcs8(EncryptedPrivateKeyInfo key, String password)
      throws IOException, GeneralSecurityException {
    if (!key.getEncryptionAlgorithm().getAlgorithm().equals(PKCSObjectIdentifiers.id_PBES2)) {
      return decryptPbes1(key.getEncoded(), password);
    }
    // The JDK's own PBES2 lacks 3DES, which is the default of openssl req in OpenSSL 3.0.
    var parameters = PBES2Parameters.getInstance(key.getEncryptionAlgorithm().getParameters());
    CbcCipher cipher = findCipher(parameters.getEncryptionScheme().getAlgorithm().getId());
    return cipher.decrypt(
        deriveKey(parameters.getKeyDerivationFunc(), password, cipher.keyBits()),
        ASN1OctetString.getInstance(parameters.getEncryptionScheme().getParameters()).getOctets(),
        key.getEncryptedData());
  }

  /** Also decrypts the PKCS#12 schemes. */
  private static byte[] decryptPbes1(byte[] der, String password)
      throws IOException, GeneralSecurityException {
    var key = new javax.crypto.EncryptedPrivateKeyInfo(der);
    Cipher cipher = Cipher.getInstance(key.getAlgName());
    cipher.init(
        Cipher.DECRYPT_MODE,
        SecretKeyFactory.getInstance(key.getAlgName())
            .generateSecret(new PBEKeySpec(password.toCharArray())),
        key.getAlgParameters());
    return cipher.doFinal(key.getEncryptedData());
  }

  private static byte[] deriveKey(KeyDerivationFunc function, String password, int keyBits)
      throws GeneralSecurityException {
    if (!function.getAlgorithm().equals(PKCSObjectIdentifiers.id_PBKDF2)) {
      throw new NoSuchAlgorithmException("key derivation function " + function.getAlgorithm());
    }
    PBKDF2Params parameters = PBKDF2Params.getInstance(function.getParameters());
    ASN1ObjectIdentifier hmac = parameters.getPrf().getAlgorithm();
    var spec =
        new PBEKeySpec(
            password.toCharArray(),
            parameters.getSalt(),
            parameters.getIterationCount().intValueExact(),
            keyBits);
    return SecretKeyFactory.getInstance(PBKDF2_ALGORITHMS.getOrDefault(hmac, hmac.getId()))
        .generateSecret(spec)
        .getEncoded();
  }

  private static CbcCipher findCipher(String nameOrOid) throws NoSuchAlgorithmException {
    return CIPHERS.stream()
        .filter(cipher ->
            nameOrOid.equals(cipher.opensslName()) || nameOrOid.equals(cipher.oid().getId()))
        .findFirst()
        .orElseThrow(() -> new NoSuchAlgorithmException("cipher " + nameOrOid));
  }
}
