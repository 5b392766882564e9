package io.keyway.redis.codegen;

import static java.util.stream.Collectors.joining;

import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Element;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.ElementFilter;
import javax.tools.StandardLocation;

/**
 * Generates {@code FactoryProperties} and the {@code config-property} elements of ra.xml from the
 * class marked {@code @SettingDefinitions}. That annotation's Javadoc gives the rules.
 */
@SupportedAnnotationTypes("io.keyway.redis.config.SettingDefinitions")
public final class SettingGenerator extends AbstractProcessor {
  static final String CLASS_NAME = "io.keyway.redis.jca.outbound.FactoryProperties";

  /** The Maven filter file with which connector-rar completes ra.xml. */
  static final String FILTER_FILE = "ra-filter.properties";

  private record Property(String constant, String name, boolean secret) {
    String formatAccessors() {
      return """

        public @Nullable String get%1$s() {
          return getProperty(Setting.%2$s);
        }

        public void set%1$s(@Nullable String value) {
          setProperty(Setting.%2$s, value);
        }
      """
          .formatted(Character.toUpperCase(name.charAt(0)) + name.substring(1), constant);
    }

    String formatXml() {
      return """
      <config-property>
        <config-property-name>%s</config-property-name>
        <config-property-type>java.lang.String</config-property-type>
      %s</config-property>
      """
          .formatted(
              name,
              secret
                  ? "  <config-property-confidential>true</config-property-confidential>\n"
                  : "");
    }
  }

  /** Called by the compiler. */
  public SettingGenerator() {}

  @Override
  public SourceVersion getSupportedSourceVersion() {
    return SourceVersion.latestSupported();
  }

  @Override
  public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
    for (TypeElement annotation : annotations) {
      Element type = round.getElementsAnnotatedWith(annotation).iterator().next();
      List<Property> properties = readProperties(type);
      try {
        writeClass(properties, type);
        writeFilterFile(properties, type);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return false;
  }

  private List<Property> readProperties(Element type) {
    List<Property> properties = new ArrayList<>();
    for (Element field : ElementFilter.fieldsIn(type.getEnclosedElements())) {
      if (!field.getModifiers().contains(Modifier.PUBLIC)) {
        continue;
      }
      if (Trees.instance(processingEnv).getTree(field) instanceof VariableTree source
          && source.getInitializer() instanceof MethodInvocationTree call
          && !call.getArguments().isEmpty()
          && call.getArguments().getFirst() instanceof LiteralTree literal
          && literal.getValue() instanceof String name) {
        boolean secret = call.getMethodSelect().toString().equals("secret");
        properties.add(new Property(field.getSimpleName().toString(), name, secret));
      } else {
        processingEnv
            .getMessager()
            .printError("a setting must be a call whose first argument is a string literal", field);
      }
    }
    return properties;
  }

  private void writeClass(List<Property> properties, Element origin) throws IOException {
    try (Writer out = processingEnv.getFiler().createSourceFile(CLASS_NAME, origin).openWriter()) {
      out.write(
          """
          // Generated from Setting. Change that class, not this file.
          package io.keyway.redis.jca.outbound;

          import io.keyway.redis.config.Setting;
          import org.jspecify.annotations.Nullable;

          /**
           * Each {@link Setting} as the JavaBean property through which a container sets it. All are
           * strings, so that values are parsed and reported exactly as in a URL.
           */
          public abstract class FactoryProperties extends FactoryConfiguration {
            private static final long serialVersionUID = 1L;

            FactoryProperties() {}
          %s}
          """
              .formatted(properties.stream().map(Property::formatAccessors).collect(joining())));
    }
  }

  private void writeFilterFile(List<Property> properties, Element origin) throws IOException {
    String xml = properties.stream().map(Property::formatXml).collect(joining());
    try (Writer out =
        processingEnv
            .getFiler()
            .createResource(StandardLocation.SOURCE_OUTPUT, "", FILTER_FILE, origin)
            .openWriter()) {
      // Not Properties.store: its timestamp would make the sources jar differ between builds.
      out.write("keyway.configProperties=" + xml.indent(8).strip().replace("\n", "\\n") + "\n");
    }
  }
}
