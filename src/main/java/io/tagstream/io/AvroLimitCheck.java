package io.tagstream.io;

import io.tagstream.data.Limits;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.Decoder;

/**
 * Counts the values in Avro bytes without building them. One byte can stand for an empty map or
 * string, so a record within the limit on bytes could still fill the heap.
 */
final class AvroLimitCheck {
  private final Decoder in;
  private long values;
  private int depth;

  private AvroLimitCheck(Decoder in) {
    this.in = in;
  }

  static void check(Schema schema, Decoder in) throws IOException {
    new AvroLimitCheck(in).skip(schema);
  }

  private void skip(Schema schema) throws IOException {
    switch (schema.getType()) {
      case RECORD -> skipRecord(schema);
      case UNION -> skip(schema.getTypes().get(in.readIndex()));
      case ARRAY -> skipList(schema.getElementType());
      case MAP -> skipMap(schema.getValueType());
      default -> GenericDatumReader.skip(schema, in);
    }
  }

  private void skipRecord(Schema record) throws IOException {
    Limits.check(++depth, Limits.NESTING, "records within each other");
    count(1);
    for (Schema.Field field : record.getFields()) {
      skip(field.schema());
    }
    depth--;
  }

  private void skipList(Schema element) throws IOException {
    long length = 0;
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      length += block;
      Limits.check(length, Limits.ITEMS, "items in a list");
      for (long left = count(block); left > 0; left--) {
        skip(element);
      }
    }
  }

  private void skipMap(Schema value) throws IOException {
    for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
      for (long left = count(block); left > 0; left--) {
        in.skipString();
        skip(value);
      }
    }
  }

  private long count(long more) {
    values += more;
    Limits.check(values, Limits.AVRO_VALUES, "values in the record");
    return more;
  }
}
