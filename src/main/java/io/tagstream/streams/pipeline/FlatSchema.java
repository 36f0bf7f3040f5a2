package io.tagstream.streams.pipeline;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.SpanLabel;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;

/**
 * The Avro schema of flat records, with a field for each span type of a model. Every field is
 * optional, so each such schema is compatible with all earlier and later ones.
 */
final class FlatSchema {
  private final List<String> modelLabels;
  private final Map<String, Integer> positions = new HashMap<>();
  private final Schema schema;

  FlatSchema(List<String> modelLabels, SortedMap<String, FieldType> types) {
    this.modelLabels = modelLabels;
    List<String> spanTypes =
        modelLabels.stream()
            .map(SpanLabel::of)
            .filter(label -> !label.isOutside())
            .map(SpanLabel::type)
            .distinct()
            .toList();
    Set<String> taken = new HashSet<>(spanTypes);
    SchemaBuilder.FieldAssembler<Schema> fields =
        SchemaBuilder.record("Fields").namespace("io.tagstream.pipeline").fields();
    for (String label : spanTypes) {
      positions.put(label, positions.size());
      fields
          .name(fieldName(label, taken))
          .doc(label)
          .type()
          .optional()
          .type(types.getOrDefault(label, FieldType.TEXT).schema());
    }
    this.schema = fields.endRecord();
  }

  /** Avro's names have only ASCII letters, digits and underscores, and start with no digit. */
  private static String fieldName(String label, Set<String> taken) {
    String valid = label.replaceAll("\\W", "_").replaceFirst("^(?=\\d|$)", "_");
    String name = valid;
    for (int copy = 2; !name.equals(label) && !taken.add(name); copy++) {
      name = valid + "_" + copy;
    }
    return name;
  }

  boolean isFor(List<String> labels) {
    return modelLabels.equals(labels);
  }

  GenericRecord record(Map<String, Object> values) {
    GenericRecord record = new GenericData.Record(schema);
    values.forEach((label, value) -> record.put(requireNonNull(positions.get(label)), value));
    return record;
  }
}
