package io.tagstream.streams.common;

import io.tagstream.data.Refusal;
import io.tagstream.io.Codec;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.apache.avro.specific.SpecificRecordBase;

/** The format of a stored record: Avro single-object encoding, then the CRC-32C of that. */
public final class ChecksummedCodec<T extends SpecificRecordBase> {
  private final Codec<T> codec;
  private final String description;

  public ChecksummedCodec(Supplier<T> factory, String description) {
    this.codec = new Codec<>(factory);
    this.description = description;
  }

  public byte[] encode(T record) {
    byte[] bytes = codec.encode(record);
    return ByteBuffer.allocate(bytes.length + Integer.BYTES)
        .put(bytes)
        .putInt(crc(bytes, bytes.length))
        .array();
  }

  public T decode(byte[] stored) {
    int length = stored.length - Integer.BYTES;
    if (length <= 0 || ByteBuffer.wrap(stored).getInt(length) != crc(stored, length)) {
      throw new Refusal("the " + description + " is damaged: its checksum does not match");
    }
    try {
      return codec.decodeAvro(stored, length);
    } catch (Refusal unknownSchema) {
      throw new Refusal("the " + description + " has the format version of a later release");
    }
  }

  private static int crc(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
