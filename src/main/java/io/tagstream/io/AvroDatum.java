package io.tagstream.io;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** An Avro value of a user's own schema. */
final class AvroDatum {
  /** The fast reader would build the Java classes that a schema names. */
  private static final GenericData DATA = new GenericData().setFastReaderEnabled(false);

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private final Schema schema;
  private @Nullable Object value;

  AvroDatum(Schema schema, byte[] bytes, int start) {
    this.schema = schema;
    try {
      AvroLimitCheck.check(schema, body(bytes, start));
      BinaryDecoder in = body(bytes, start);
      value = new OrderedReader(schema).read(null, in);
      if (!in.isEnd()) {
        throw new IOException("bytes follow it");
      }
    } catch (Refusal pastLimit) {
      throw pastLimit;
    } catch (IOException | RuntimeException e) {
      throw new Refusal("not a record: the Avro " + schema.getName() + " is damaged or cut short");
    }
  }

  private static BinaryDecoder body(byte[] bytes, int start) {
    return DecoderFactory.get().binaryDecoder(bytes, start, bytes.length - start, null);
  }

  Schema schema() {
    return schema;
  }

  /** A schema's names may be long, and are repeated for each value. */
  byte[] json() {
    try {
      return JsonWriter.write(Collections.singletonList(value), "", Limits.RECORD_BYTES);
    } catch (Refusal tooLarge) {
      throw tooLarge.at("the record as JSON");
    }
  }

  /** The value as a tree. Replacing one of its strings changes this datum. */
  JsonNode tree() {
    return tree(value, text -> value = text);
  }

  @SuppressWarnings("unchecked")
  private static JsonNode tree(@Nullable Object datum, Consumer<String> replacing) {
    if (datum instanceof CharSequence text) {
      return new StringNode(text.toString(), replacing);
    }
    if (datum instanceof List<?> list) {
      ArrayNode elements = NODES.arrayNode();
      for (Object element : list) {
        int index = elements.size();
        elements.add(tree(element, text -> ((List<Object>) list).set(index, text)));
      }
      return elements;
    }
    if (datum instanceof IndexedRecord record) {
      ObjectNode fields = NODES.objectNode();
      for (Schema.Field field : record.getSchema().getFields()) {
        Object content = record.get(field.pos());
        if (content != null) {
          fields.set(field.name(), tree(content, text -> record.put(field.pos(), text)));
        }
      }
      return fields;
    }
    if (datum instanceof Map<?, ?> map) {
      ObjectNode entries = NODES.objectNode();
      for (Map.Entry<Object, Object> entry : ((Map<Object, Object>) map).entrySet()) {
        entries.set(entry.getKey().toString(), tree(entry.getValue(), entry::setValue));
      }
      return entries;
    }
    return DocumentCodec.scalar(JsonWriter.scalar(datum));
  }

  byte[] write(byte[] header) {
    return encode(header, schema, value);
  }

  /** A record under a schema that has one more field, at its end. */
  byte[] write(byte[] header, Schema wider, Object added) {
    GenericRecord whole = widen((GenericRecord) requireNonNull(value), wider);
    whole.put(wider.getFields().size() - 1, added);
    return encode(header, wider, whole);
  }

  private static byte[] encode(byte[] header, Schema form, @Nullable Object datum) {
    return Binary.bytes(
        out -> {
          out.writeFixed(header);
          new WideningWriter(form).write(datum, out);
        });
  }

  private static GenericRecord widen(IndexedRecord record, Schema wider) {
    GenericRecord copy = new GenericData.Record(wider);
    record.getSchema().getFields().forEach(field -> copy.put(field.pos(), record.get(field.pos())));
    return copy;
  }

  /** Keeps the order of a map's entries. */
  private static final class OrderedReader extends GenericDatumReader<Object> {
    OrderedReader(Schema form) {
      super(form, form, DATA);
    }

    @Override
    protected Object newMap(@Nullable Object old, int size) {
      return new LinkedHashMap<>();
    }
  }

  /** In a recursive schema the nested records gain the new field too, without a value. */
  private static final class WideningWriter extends GenericDatumWriter<Object> {
    WideningWriter(Schema form) {
      super(form, DATA);
    }

    @Override
    protected void writeRecord(Schema form, Object datum, Encoder out) throws IOException {
      IndexedRecord record = (IndexedRecord) datum;
      super.writeRecord(
          form,
          record.getSchema().getFields().size() < form.getFields().size()
              ? widen(record, form)
              : record,
          out);
    }
  }
}
