package io.tagstream.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.avro.io.Decoder;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Avro's binary encoding, straight from an array. Avro's own decoder copies every string once more.
 * No length or count may exceed the bytes that follow it.
 */
final class ArrayDecoder extends Decoder {
  private final byte[] bytes;
  private final int end;
  private int position;

  ArrayDecoder(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.position = start;
    this.end = end;
  }

  boolean isEnd() {
    return position == end;
  }

  private int withinRest(long length) throws EOFException {
    if (length < 0 || length > end - position) {
      throw new EOFException();
    }
    return (int) length;
  }

  /** Passes over so many bytes, and returns where they start. */
  private int take(long length) throws EOFException {
    int start = position;
    position += withinRest(length);
    return start;
  }

  @Override
  public long readLong() throws IOException {
    long zigzag = 0;
    for (int shift = 0; shift < Long.SIZE && position < end; shift += 7) {
      byte next = bytes[position++];
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw new IOException("a number does not end");
  }

  @Override
  public int readInt() throws IOException {
    return Math.toIntExact(readLong());
  }

  @Override
  public void readNull() {}

  @Override
  public boolean readBoolean() throws IOException {
    return bytes[take(1)] == 1;
  }

  @Override
  public float readFloat() throws IOException {
    return littleEndian().getFloat(take(Float.BYTES));
  }

  @Override
  public double readDouble() throws IOException {
    return littleEndian().getDouble(take(Double.BYTES));
  }

  private ByteBuffer littleEndian() {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public String readString() throws IOException {
    int start = take(readLong());
    return new String(bytes, start, position - start, UTF_8);
  }

  @Override
  public Utf8 readString(@Nullable Utf8 old) throws IOException {
    return new Utf8(readBytes(null).array());
  }

  @Override
  public ByteBuffer readBytes(@Nullable ByteBuffer old) throws IOException {
    int start = take(readLong());
    return ByteBuffer.wrap(Arrays.copyOfRange(bytes, start, position));
  }

  @Override
  public void readFixed(byte[] into, int start, int length) throws IOException {
    System.arraycopy(bytes, take(length), into, start, length);
  }

  @Override
  public void skipString() throws IOException {
    skipBytes();
  }

  @Override
  public void skipBytes() throws IOException {
    take(readLong());
  }

  @Override
  public void skipFixed(int length) throws IOException {
    take(length);
  }

  @Override
  public int readEnum() throws IOException {
    return readInt();
  }

  @Override
  public int readIndex() throws IOException {
    return readInt();
  }

  /** The items in the next block of a list or map. None of our schemas has items without bytes. */
  private long readBlock() throws IOException {
    long count = readLong();
    if (count < 0) {
      // The block's size in bytes follows.
      readLong();
    }
    return withinRest(Math.abs(count));
  }

  @Override
  public long readArrayStart() throws IOException {
    return readBlock();
  }

  @Override
  public long arrayNext() throws IOException {
    return readBlock();
  }

  @Override
  public long skipArray() throws IOException {
    return readBlock();
  }

  @Override
  public long readMapStart() throws IOException {
    return readBlock();
  }

  @Override
  public long mapNext() throws IOException {
    return readBlock();
  }

  @Override
  public long skipMap() throws IOException {
    return readBlock();
  }
}
