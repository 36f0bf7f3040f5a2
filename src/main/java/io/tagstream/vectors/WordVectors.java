package io.tagstream.vectors;

import io.tagstream.data.Hashing;
import io.tagstream.data.Limits;
import io.tagstream.math.VectorMath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** A vector for each of some words, by the word's hash, in a byte a dimension. Immutable. */
public final class WordVectors {
  /** A vector of length 1 has this length in bytes. */
  static final float UNIT = 160;

  public static final WordVectors NONE = new WordVectors(0, new long[0], new byte[0]);

  private static final int MAX_DIMENSIONS = 256;
  private static final int INDEX_BITS = 18;

  private final int dimensions;

  /** Ascending. */
  private final long[] keys;

  private final byte[] values;

  /** For each value of a key's highest bits, the first row that has it or a greater one. */
  private final int[] index;

  private final int indexShift;

  WordVectors(int dimensions, long[] keys, byte[] values) {
    this.dimensions = dimensions;
    this.keys = keys;
    this.values = values;
    int bits =
        Math.max(1, Math.min(INDEX_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(keys.length)));
    indexShift = Long.SIZE - bits;
    index = new int[(1 << bits) + 1];
    for (long key : keys) {
      index[bucket(key) + 1]++;
    }
    for (int bucket = 1; bucket < index.length; bucket++) {
      index[bucket] += index[bucket - 1];
    }
  }

  private int bucket(long key) {
    return (int) ((key ^ Long.MIN_VALUE) >>> indexShift);
  }

  static byte quantise(float value) {
    return (byte) Math.max(-Byte.MAX_VALUE, Math.min(Byte.MAX_VALUE, Math.round(value * UNIT)));
  }

  public int dimensions() {
    return dimensions;
  }

  /** The number of words. */
  public int size() {
    return keys.length;
  }

  public long bytes() {
    return (long) keys.length * Long.BYTES + values.length;
  }

  /** A word's row, or a negative number. */
  public int find(long key) {
    int bucket = bucket(key);
    return Arrays.binarySearch(keys, index[bucket], index[bucket + 1], key);
  }

  /** Adds a row's vector, whose length is 1. */
  public void addTo(float[] to, int at, int row) {
    VectorMath.addBytes(to, at, values, row * dimensions, 1 / UNIT, dimensions);
  }

  /** The SHA-256 of the content, in hexadecimal. */
  public String digest() {
    MessageDigest digest = Hashing.sha256();
    digest.update(keyBytes());
    return HexFormat.of().formatHex(digest.digest(values));
  }

  private byte[] keyBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(keys.length * Long.BYTES);
    bytes.asLongBuffer().put(keys);
    return bytes.array();
  }

  public void write(Encoder out) throws IOException {
    out.writeInt(dimensions);
    out.writeInt(keys.length);
    out.writeFixed(keyBytes());
    out.writeFixed(values);
  }

  public static WordVectors read(Decoder in) throws IOException {
    int dimensions = Objects.checkIndex(in.readInt(), MAX_DIMENSIONS + 1);
    long[] keys = new long[Objects.checkIndex(in.readInt(), Limits.VECTOR_WORDS + 1)];
    byte[] keyBytes = new byte[keys.length * Long.BYTES];
    in.readFixed(keyBytes);
    ByteBuffer.wrap(keyBytes).asLongBuffer().get(keys);
    byte[] values = new byte[keys.length * dimensions];
    in.readFixed(values);
    return new WordVectors(dimensions, keys, values);
  }
}
