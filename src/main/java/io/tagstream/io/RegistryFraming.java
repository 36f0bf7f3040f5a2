package io.tagstream.io;

import io.tagstream.data.Refusal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.IndexedRecord;

/** The Confluent framing: a zero byte, a schema's id in four, and the body. */
public final class RegistryFraming {
  static final int HEADER_BYTES = 5;

  private RegistryFraming() {}

  static boolean isFramed(byte[] value) {
    return value.length > 0 && value[0] == 0;
  }

  static int id(byte[] framed) {
    if (framed.length < HEADER_BYTES) {
      throw new Refusal("not a record: the schema-registry framing is cut short");
    }
    return ByteBuffer.wrap(framed).getInt(1);
  }

  /**
   * A framed value as plain JSON, which can be read again without a registry; any other as it is.
   */
  public static byte[] toPlainJson(byte[] value, SchemaRegistry registry) {
    if (!isFramed(value)) {
      return value;
    }
    Schema schema = registry.schema(id(value));
    return schema == null
        ? Arrays.copyOfRange(value, HEADER_BYTES, value.length)
        : new AvroDatum(schema, value, HEADER_BYTES).json();
  }

  /** A record in single-object encoding, framed instead. */
  public static byte[] reframe(byte[] singleObject, int id) {
    int length = singleObject.length - Codec.HEADER_BYTES;
    return ByteBuffer.allocate(HEADER_BYTES + length)
        .put(header(id))
        .put(singleObject, Codec.HEADER_BYTES, length)
        .array();
  }

  /** An Avro record, framed with the id of its schema. */
  public static byte[] frame(IndexedRecord record, int id) {
    return Binary.bytes(
        out -> {
          out.writeFixed(header(id));
          new GenericDatumWriter<>(record.getSchema()).write(record, out);
        });
  }

  static byte[] header(int id) {
    return ByteBuffer.allocate(HEADER_BYTES).putInt(1, id).array();
  }
}
