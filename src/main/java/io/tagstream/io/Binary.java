package io.tagstream.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;

/** Avro's binary primitives, for data that has no schema. */
public final class Binary {
  /** Writes something to an encoder. */
  public interface Writing {
    void to(Encoder out) throws IOException;
  }

  private static final int FIRST_BYTES = 1 << 16;

  private static final int FIRST_STRINGS = 64;
  private static final int SHORT_STRING_BYTES = 64;

  private Binary() {}

  public static byte[] bytes(Writing writing) {
    return bytes(writing, BoundedBuffer.UNLIMITED);
  }

  static byte[] bytes(Writing writing, int maxBytes) {
    ArrayEncoder out = new ArrayEncoder(maxBytes);
    try {
      writing.to(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  public static <T> T read(byte[] bytes, Envelope.Reading<T> reading) {
    try {
      return reading.from(DecoderFactory.get().binaryDecoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes memory for the bytes that are there, and not for a length that is only claimed. */
  public static byte[] readBytes(Decoder in) throws IOException {
    return readBytes(in, in.readInt());
  }

  private static byte[] readBytes(Decoder in, int length) throws IOException {
    Objects.checkIndex(length, Integer.MAX_VALUE);
    byte[] bytes = new byte[0];
    while (bytes.length < length) {
      int done = bytes.length;
      bytes = Arrays.copyOf(bytes, (int) Math.min(length, Math.max(FIRST_BYTES, 2L * done)));
      in.readFixed(bytes, done, bytes.length - done);
    }
    return bytes;
  }

  public static String readString(Decoder in) throws IOException {
    return new String(readBytes(in), UTF_8);
  }

  public static void writeStrings(Encoder out, List<String> strings) throws IOException {
    out.writeInt(strings.size());
    for (String string : strings) {
      out.writeString(string);
    }
  }

  public static List<String> readStrings(Decoder in) throws IOException {
    int count = in.readInt();
    // The count may be damaged, so little room is made in advance.
    List<String> strings = new ArrayList<>(Math.max(0, Math.min(count, FIRST_STRINGS)));
    byte[] buffer = new byte[SHORT_STRING_BYTES];
    for (int left = count; left > 0; left--) {
      int length = in.readInt();
      if (length >= 0 && length <= SHORT_STRING_BYTES) {
        in.readFixed(buffer, 0, length);
        strings.add(new String(buffer, 0, length, UTF_8));
      } else {
        strings.add(new String(readBytes(in, length), UTF_8));
      }
    }
    return strings;
  }

  public static void writeMap(Encoder out, Map<String, String> map) throws IOException {
    out.writeInt(map.size());
    for (Map.Entry<String, String> entry : new TreeMap<>(map).entrySet()) {
      out.writeString(entry.getKey());
      out.writeString(entry.getValue());
    }
  }

  public static Map<String, String> readMap(Decoder in) throws IOException {
    Map<String, String> map = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      map.put(readString(in), readString(in));
    }
    return map;
  }
}
