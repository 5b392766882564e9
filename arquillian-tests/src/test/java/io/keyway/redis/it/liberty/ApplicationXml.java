package io.keyway.redis.it.liberty;

import io.keyway.redis.it.harness.Archives;
import jakarta.ejb.MessageDriven;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** What an administrator writes for an application, as docs/liberty.md has it. */
final class ApplicationXml {
  private static final Pattern WEB_CLASS = Pattern.compile("WEB-INF/classes/(.*)\\.class");

  private ApplicationXml() {}

  static String of(String name, byte[] archive) throws IOException, ClassNotFoundException {
    String module = Archives.withoutExtension(name);
    String type = name.substring(module.length() + 1).replace("jar", "ejb");
    List<String> entries = listEntries(archive);
    // An application that sees the adapter stops with it, and some tests need one that does not.
    boolean usesKeyway = entries.stream().anyMatch(path -> path.contains("io/keyway/redis/cdi/"));
    StringBuilder xml =
        new StringBuilder(
                "<server><application id='%s' location='%s' type='%s'>"
                    .formatted(module, name, type))
            .append(usesKeyway ? "<classloader classProviderRef='redis'/>" : "")
            .append("</application>");
    for (String entry : entries) {
      Matcher path = WEB_CLASS.matcher(entry);
      if (path.matches()) {
        Class<?> bean =
            Class.forName(
                path.group(1).replace('/', '.'), false, ApplicationXml.class.getClassLoader());
        if (bean.isAnnotationPresent(MessageDriven.class)) {
          xml.append(formatActivationSpec(module, bean));
        }
      }
    }
    return xml.append("</server>").toString();
  }

  private static String formatActivationSpec(String module, Class<?> bean) {
    return "<activationSpec id='%s/%s'><properties.redis.%s/></activationSpec>"
        .formatted(module, bean.getSimpleName(), bean.getInterfaces()[0].getSimpleName());
  }

  /** Includes those of nested archives. */
  private static List<String> listEntries(byte[] archive) throws IOException {
    List<String> names = new ArrayList<>();
    try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(archive))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        names.add(entry.getName());
        if (entry.getName().matches(".*\\.[jw]ar")) {
          names.addAll(listEntries(zip.readAllBytes()));
        }
      }
    }
    return names;
  }
}
