package io.tagstream.io;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tagstream.data.Refusal;

/** Stands for a field that a JSON object has more than once, and holds all its values. */
@SuppressWarnings({"serial", "unchecked"})
final class DuplicateField extends ArrayNode {
  private final String name;

  DuplicateField(String name) {
    super(JsonNodeFactory.instance);
    this.name = name;
  }

  /** For whoever needs the field's one value. */
  Refusal refusal() {
    return new Refusal("Duplicate field " + Refusal.quote(name));
  }

  @Override
  public void serialize(JsonGenerator out, SerializerProvider provider) {
    throw refusal();
  }
}
