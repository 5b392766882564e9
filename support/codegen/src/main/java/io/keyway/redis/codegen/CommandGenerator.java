package io.keyway.redis.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.ElementFilter;

/**
 * Writes one interface per {@link ExecutionMode} from the classes marked {@code @CommandGroup}.
 * That annotation's Javadoc gives the rules.
 */
@SupportedAnnotationTypes(CommandGenerator.PACKAGE + ".CommandGroup")
public final class CommandGenerator extends AbstractProcessor {
  static final String PACKAGE = "io.keyway.redis.commands";

  /** Called by the compiler. */
  public CommandGenerator() {}

  @Override
  public SourceVersion getSupportedSourceVersion() {
    return SourceVersion.latestSupported();
  }

  @Override
  public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
    for (TypeElement annotation : annotations) {
      List<Element> groups = new ArrayList<>(round.getElementsAnnotatedWith(annotation));
      groups.sort(Comparator.comparing(Element::toString));
      List<CommandDefinition> definitions =
          groups.stream().flatMap(g -> readDefinitions(g).stream()).toList();
      for (ExecutionMode mode : ExecutionMode.values()) {
        writeInterface(mode, collectImports(groups), definitions);
      }
    }
    return false;
  }

  private List<CommandDefinition> readDefinitions(Element group) {
    List<CommandDefinition> definitions = new ArrayList<>();
    for (ExecutableElement method : ElementFilter.methodsIn(group.getEnclosedElements())) {
      var source = Trees.instance(processingEnv).getTree(method);
      if (!CommandDefinition.isDefinition(source)) {
        continue;
      }
      String javadoc = processingEnv.getElementUtils().getDocComment(method);
      if (javadoc == null) {
        processingEnv.getMessager().printError("a command needs Javadoc", method);
      } else {
        definitions.add(CommandDefinition.of(group.getSimpleName().toString(), source, javadoc));
      }
    }
    return definitions;
  }

  /** Signatures are copied as source text, so they need the imports of the files they came from. */
  private String collectImports(List<Element> groups) {
    Set<String> imports = new TreeSet<>();
    for (Element group : groups) {
      Trees.instance(processingEnv).getPath(group).getCompilationUnit().getImports().stream()
          .filter(each -> !each.isStatic())
          .forEach(each -> imports.add(each.toString().strip()));
    }
    return String.join("\n", imports);
  }

  private void writeInterface(
      ExecutionMode mode, String imports, List<CommandDefinition> definitions) {
    String methods = definitions.stream().map(mode::generateMethods).collect(Collectors.joining());
    try (InputStream template =
            requireNonNull(getClass().getResourceAsStream("commands.template"));
        Writer out =
            processingEnv.getFiler().createSourceFile(PACKAGE + "." + mode.typeName).openWriter()) {
      out.write(
          new String(template.readAllBytes(), UTF_8)
              .replace("${imports}", imports)
              .replace("${summary}", mode.summary)
              .replace("${verb}", mode.verb)
              .replace("${Type}", mode.typeName)
              .replace("${Result<T>}", mode.formatResultType("T"))
              .replace("${Result<Reply>}", mode.formatResultType("Reply"))
              .replace("${methods}", methods.indent(2)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
