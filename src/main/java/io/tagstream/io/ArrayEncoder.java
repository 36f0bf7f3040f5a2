package io.tagstream.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.BinaryEncoder;

/**
 * Avro's binary encoding, straight into an array. Avro's own encoder copies every string twice
 * more.
 */
final class ArrayEncoder extends BinaryEncoder {
  private static final int FIRST_BYTES = 1 << 10;
  private static final int MAX_NUMBER_BYTES = 10;

  private final int limit;
  private byte[] bytes = new byte[FIRST_BYTES];
  private int size;

  /**
   * Refuses what is written soon after that passes a limit, and not once it has filled the heap.
   */
  ArrayEncoder(int limit) {
    this.limit = limit;
  }

  byte[] toByteArray() {
    checkSize(size);
    return Arrays.copyOf(bytes, size);
  }

  private void checkSize(long wanted) {
    if (wanted > limit) {
      throw BoundedBuffer.tooLarge(limit);
    }
  }

  /** Makes room for so many bytes, and one number. */
  private void reserve(int length) {
    if (length > bytes.length - size - MAX_NUMBER_BYTES) {
      long wanted = (long) size + length;
      checkSize(wanted);
      bytes =
          Arrays.copyOf(
              bytes,
              Math.toIntExact(Math.max(wanted, Math.min(limit, 3L * size / 2)) + MAX_NUMBER_BYTES));
    }
  }

  @Override
  public void writeString(String text) {
    int length = text.length();
    reserve(length);
    int start = size + BinaryData.encodeInt(length, bytes, size);
    int seen = 0;
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      seen |= c;
      bytes[start + i] = (byte) c;
    }
    if (seen < 0x80) {
      size = start + length;
    } else {
      byte[] encoded = text.getBytes(UTF_8);
      writeInt(encoded.length);
      writeFixed(encoded, 0, encoded.length);
    }
  }

  @Override
  public void writeFixed(byte[] given, int start, int length) {
    reserve(length);
    System.arraycopy(given, start, bytes, size, length);
    size += length;
  }

  @Override
  public void writeBoolean(boolean value) {
    reserve(0);
    size += BinaryData.encodeBoolean(value, bytes, size);
  }

  @Override
  public void writeInt(int value) {
    reserve(0);
    size += BinaryData.encodeInt(value, bytes, size);
  }

  @Override
  public void writeLong(long value) {
    reserve(0);
    size += BinaryData.encodeLong(value, bytes, size);
  }

  @Override
  public void writeFloat(float value) {
    reserve(0);
    size += BinaryData.encodeFloat(value, bytes, size);
  }

  @Override
  public void writeDouble(double value) {
    reserve(0);
    size += BinaryData.encodeDouble(value, bytes, size);
  }

  @Override
  protected void writeZero() {
    writeInt(0);
  }

  @Override
  public int bytesBuffered() {
    return 0;
  }

  @Override
  public void flush() {}
}
