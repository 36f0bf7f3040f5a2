package io.tagstream.io;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** An Avro value of a user's own schema. */
final class AvroDatum {
  /** The fast reader would build the Java classes that a schema names. */
  private static final GenericData DATA = new GenericData().setFastReaderEnabled(false);

  private final Schema schema;
  private @Nullable Object value;

  AvroDatum(Schema schema, byte[] bytes, int start) {
    this.schema = schema;
    try {
      AvroLimitCheck.check(schema, body(bytes, start));
      BinaryDecoder in = body(bytes, start);
      value = new GenericDatumReader<>(schema, schema, DATA).read(null, in);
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

  /** Puts text in the place of the string that these steps lead to. */
  void replace(List<String> steps, String text) {
    value = replace(value, steps, text);
  }

  @SuppressWarnings("unchecked")
  private static Object replace(@Nullable Object node, List<String> steps, String text) {
    if (steps.isEmpty()) {
      if (!(node instanceof CharSequence)) {
        throw new Refusal("the field with the text is no Avro string");
      }
      return text;
    }
    String step = steps.get(0);
    UnaryOperator<Object> below = child -> replace(child, steps.subList(1, steps.size()), text);
    if (node instanceof GenericRecord record) {
      record.put(step, below.apply(record.get(step)));
    } else if (node instanceof List<?> list) {
      int index = Integer.parseInt(step);
      ((List<Object>) list).set(index, below.apply(list.get(index)));
    } else {
      Map<Object, Object> map = (Map<Object, Object>) requireNonNull(node);
      map.compute(
          map.containsKey(step) ? step : new Utf8(step), (key, child) -> below.apply(child));
    }
    return node;
  }

  byte[] write(byte[] header) {
    return encode(header, schema, value);
  }

  /** A record under a schema that has one more field, at its end. */
  byte[] write(byte[] header, Schema wider, IndexedRecord added) {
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
