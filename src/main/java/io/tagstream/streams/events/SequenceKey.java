package io.tagstream.streams.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.data.Limits;
import io.tagstream.data.ModelName;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Identifies an unbounded sequence: a model's name, a zero byte, and the events' record key. */
final class SequenceKey {
  private final byte[] bytes;

  SequenceKey(byte[] bytes) {
    this.bytes = bytes;
  }

  static SequenceKey of(@Nullable String model, byte[] key) {
    Limits.check(key.length, Limits.ID_CHARS, "bytes in the key");
    byte[] name = ModelName.of(model).getBytes(UTF_8);
    return new SequenceKey(
        ByteBuffer.allocate(name.length + 1 + key.length).put(name).put((byte) 0).put(key).array());
  }

  byte[] bytes() {
    return bytes;
  }

  String model() {
    return new String(bytes, 0, separatorIndex(), UTF_8);
  }

  byte[] key() {
    return Arrays.copyOfRange(bytes, separatorIndex() + 1, bytes.length);
  }

  private int separatorIndex() {
    int at = 0;
    while (bytes[at] != 0) {
      at++;
    }
    return at;
  }
}
