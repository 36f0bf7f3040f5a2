package io.tagstream.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.Released;
import io.tagstream.avro.ExampleRecord;
import io.tagstream.data.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.SchemaParser;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;

/** Holds the schemas to their released forms, whose list may only grow. */
class SchemasTest {
  private static final Path RELEASED =
      Path.of("src/main/resources/io/tagstream/io", ReleasedSchemas.RESOURCE);

  private static List<Schema> current() throws IOException {
    SchemaParser parser = new SchemaParser();
    try (Stream<Path> files = Files.walk(Path.of("schemas"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".avsc")).sorted().toList()) {
        parser.parse(file);
      }
    }
    return parser.getParsedNamedSchemas().stream()
        .filter(schema -> schema.getType() == Schema.Type.RECORD)
        .toList();
  }

  private static SpecificRecordBase blank(Schema schema) {
    return (SpecificRecordBase) SpecificData.get().newRecord(null, schema);
  }

  private static byte[] written(GenericRecord record) throws IOException {
    return new BinaryMessageEncoder<GenericRecord>(GenericData.get(), record.getSchema())
        .encode(record)
        .array();
  }

  @Test
  void everySchemaIsAmongTheReleased() throws IOException {
    List<String> released = new ArrayList<>(Files.readAllLines(RELEASED));
    List<String> forms = current().stream().map(SchemaNormalization::toParsingForm).toList();
    if (Boolean.getBoolean("regenerate")) {
      forms.stream().filter(form -> !released.contains(form)).forEach(released::add);
      Files.write(RELEASED, released);
    }

    assertThat(released)
        .as("to add a new form, run: mvn test -Dtest=SchemasTest -Dregenerate=true")
        .containsAll(forms);
  }

  static Stream<String> fingerprints() {
    return ReleasedSchemas.all().entrySet().stream()
        .map(form -> "%s %016x".formatted(form.getValue().getFullName(), form.getKey()));
  }

  @Test
  void noReleasedFormIsLost() throws IOException {
    Released.assertKept("fingerprints.txt", fingerprints());
  }

  @Test
  void whatEveryReleasedFormWroteIsStillRead() throws IOException {
    assertThat(Records.EXAMPLES)
        .as("loaded, so that Avro trusts the generated classes")
        .isNotNull();
    Map<String, Schema> today =
        current().stream().collect(Collectors.toMap(Schema::getFullName, schema -> schema));
    assertThat(ReleasedSchemas.all()).hasSizeGreaterThanOrEqualTo(today.size());
    for (Schema form : ReleasedSchemas.all().values()) {
      Schema now = today.get(form.getFullName());
      assertThat(
              SchemaCompatibility.checkReaderWriterCompatibility(now, form)
                  .getResult()
                  .getIncompatibilities())
          .isEmpty();
      Codec<SpecificRecordBase> codec = new Codec<>(() -> blank(now));
      for (Object random : new RandomData(form, 3, 1)) {
        GenericRecord record = (GenericRecord) random;
        SpecificRecordBase read = codec.decode(written(record));
        for (Schema.Field field : form.getFields()) {
          assertThat(now.getField(field.name()))
              .as("%s of %s", field.name(), form.getName())
              .isNotNull();
          if (field.schema().getType() == Schema.Type.LONG
              || field.schema().getType() == Schema.Type.STRING) {
            assertThat(read.get(field.name())).hasToString(record.get(field.name()).toString());
          }
        }
      }
    }
  }

  @Test
  void aRecordOfAnEarlierFormGetsTheNewFieldsDefaultsAndOneOfAnUnknownFormIsRefused()
      throws IOException {
    Schema earlier =
        SchemaBuilder.record("io.tagstream.avro.ExampleRecord")
            .fields()
            .optionalString("text")
            .optionalString("id")
            .endRecord();
    GenericRecord record = new GenericData.Record(earlier);
    record.put("text", "to Oslo");
    record.put("id", "7");
    byte[] bytes = written(record);

    ExampleRecord read =
        new Codec<>(
                ExampleRecord::new,
                () -> Map.of(SchemaNormalization.parsingFingerprint64(earlier), earlier))
            .decode(bytes);

    assertThat(read)
        .extracting(ExampleRecord::getId, ExampleRecord::getText, ExampleRecord::getSource)
        .containsExactly("7", "to Oslo", null);
    assertThatThrownBy(() -> Records.EXAMPLES.decode(bytes))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("Avro header");
  }
}
