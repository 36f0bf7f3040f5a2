package io.tagstream.streams.pipeline;

import io.tagstream.avro.PredictedSpan;
import io.tagstream.data.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The values of a record's spans by their label, converted to their types. */
final class FlatRecord {
  private final SortedMap<String, FieldType> types;
  private final Map<String, Object> values = new LinkedHashMap<>();
  private final Map<String, List<String>> lists = new HashMap<>();
  private @Nullable Doubt doubt;

  FlatRecord(SortedMap<String, FieldType> types) {
    this.types = types;
  }

  void add(TaggedText text) {
    for (PredictedSpan span : text.prediction().getSpans()) {
      String problem = add(span.getLabel(), span.getText());
      if (problem != null && doubt == null) {
        doubt = new Doubt(problem, text);
      }
    }
  }

  /** Returns what is wrong with the value, if anything. */
  private @Nullable String add(String label, String text) {
    FieldType type = types.getOrDefault(label, FieldType.TEXT);
    if (type.equals(FieldType.LIST)) {
      List<String> list = lists.computeIfAbsent(label, unused -> new ArrayList<>());
      list.add(text);
      values.put(label, list);
      return null;
    }
    Object value = type.convert(text);
    if (value == null) {
      return label + " must be " + type.expected() + ", not " + Refusal.quote(text);
    }
    Object earlier = values.putIfAbsent(label, value);
    return earlier == null || earlier.equals(value)
        ? null
        : label + " has more than one value; to keep them all, give it the type list";
  }

  /** In order of appearance. */
  Map<String, Object> values() {
    return values;
  }

  /** The first value that does not fit, if any. */
  @Nullable Doubt doubt() {
    return doubt;
  }
}
