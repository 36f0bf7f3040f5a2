package io.tagstream;

import static java.util.stream.Collectors.joining;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Compares the promised types with their released signatures: the public types of {@code
 * io.tagstream} and the records of {@code io.tagstream.avro}. Other packages are internal. {@link
 * Released} says how to record a later release.
 */
class ReleasedApiTest {
  private static final String RECORDS = "io.tagstream.avro";
  private static final Pattern PROMISED = Pattern.compile(".*/io/tagstream/(avro/)?[^/]+\\.class");

  /** Avro's other methods come and go with its version and the types of the fields. */
  private static final String OF_RECORDS =
      "(get|set|has|clear)[A-Z].*|newBuilder|build|(to|from)ByteBuffer|createDecoder";

  @Test
  void everyReleasedTypeAndMethodIsUnchanged() throws IOException {
    Released.assertKept("java-api.txt", signatures());
  }

  static Stream<String> signatures() {
    return new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> location.matches(PROMISED))
            .importPackages("io.tagstream")
            .stream()
            .map(JavaClass::reflect)
            .filter(type -> Modifier.isPublic(type.getModifiers()))
            .flatMap(type -> signatures(type).map(line -> type.getName() + ": " + line))
            .map(
                line ->
                    line.replaceAll(
                        "(java\\.lang|java\\.util|io\\.tagstream\\.avro)\\.(?=[A-Z])", ""));
  }

  private static Stream<String> signatures(Class<?> type) {
    boolean isRecord = type.getPackageName().equals(RECORDS);
    Stream<String> supertypes =
        Stream.concat(
                Stream.ofNullable(type.getGenericSuperclass()),
                Stream.of(type.getGenericInterfaces()))
            .filter(supertype -> supertype != Object.class)
            .map(supertype -> "is a " + supertype.getTypeName());
    // A record's other constructors grow with each new field.
    Stream<String> constructors =
        Stream.of(type.getConstructors())
            .filter(constructor -> !isRecord || constructor.getParameterCount() == 0)
            .map(constructor -> signature(constructor, "new"));
    Stream<String> methods =
        Stream.of(type.getMethods())
            .filter(method -> method.getDeclaringClass() == type && !method.isSynthetic())
            .filter(method -> !isRecord || method.getName().matches(OF_RECORDS))
            .map(ReleasedApiTest::signature);
    return Stream.of(Stream.of(type.toGenericString()), supertypes, constructors, methods)
        .flatMap(lines -> lines);
  }

  private static String signature(Method method) {
    return signature(method, method.getGenericReturnType().getTypeName() + " " + method.getName());
  }

  private static String signature(Executable member, String name) {
    // Callers cannot tell whether a method is synchronized.
    int modifiers = member.getModifiers() & Modifier.methodModifiers() & ~Modifier.SYNCHRONIZED;
    String thrown = names(member.getGenericExceptionTypes());
    return "%s %s(%s)%s"
        .formatted(
            Modifier.toString(modifiers),
            name,
            names(member.getGenericParameterTypes()),
            thrown.isEmpty() ? "" : " throws " + thrown);
  }

  private static String names(Type[] types) {
    return Arrays.stream(types).map(Type::getTypeName).collect(joining(", "));
  }
}
