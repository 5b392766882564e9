package io.keyway.redis.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.util.encoders.DecoderException;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/**
 * The blocks of a PEM file. A file without any is assumed to be DER, and is represented as one
 * block with an empty type.
 */
record PemFile(List<PemObject> blocks) {
  static PemFile read(Path file) throws IOException {
    byte[] content = Files.readAllBytes(file);
    List<PemObject> blocks = new ArrayList<>();
    try (var reader =
        new PemReader(new StringReader(normalizeLines(new String(content, ISO_8859_1))))) {
      for (PemObject block; (block = reader.readPemObject()) != null; ) {
        blocks.add(block);
      }
    } catch (IOException | DecoderException e) {
      throw new IOException("a PEM block is truncated or is not valid Base64", e);
    }
    return new PemFile(blocks.isEmpty() ? List.of(new PemObject("", content)) : blocks);
  }

  /**
   * Puts each boundary on its own line and removes indentation. This handles byte order marks,
   * concatenated files, and text that was copied from YAML, JSON or an environment variable.
   */
  private static String normalizeLines(String text) {
    return text.replaceAll("\\\\[rn]", "\n")
        .replaceAll("-----(?:BEGIN|END) [A-Z0-9 ]+-----", "\n$0\n")
        .lines()
        .map(String::strip)
        .collect(joining("\n"));
  }

  boolean isPem() {
    return !blocks.getFirst().getType().isEmpty();
  }

  /** Returns the blocks whose type matches {@code typeRegex}, or the only block of a DER file. */
  List<PemObject> findBlocks(String typeRegex) {
    return isPem()
        ? blocks.stream().filter(block -> block.getType().matches(typeRegex)).toList()
        : blocks;
  }

  /** Returns the error message for a file that has no object of {@code expectedType}. */
  String describeMissing(String expectedType) {
    String prefix = "the file has no line -----BEGIN " + expectedType + "-----";
    return isPem()
        ? prefix
            + ", only blocks of type "
            + blocks.stream().map(PemObject::getType).distinct().toList()
        : prefix
            + " in ASCII or UTF-8, and is not valid DER. UTF-16 text must be saved as UTF-8, and a PKCS12 or JKS store belongs in tlsKeyStore or tlsTrustStore";
  }
}
