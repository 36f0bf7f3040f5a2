package io.tagstream.streams.events;

import io.tagstream.io.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The state of one task's sequences. A key is a kind, an owner (a sequence, or empty) and some
 * numbers, and keys sort in that order.
 */
final class EventStore {
  static final String NAME = "sequences";

  /** The version of the keys' layout; each value has its schema's fingerprint. */
  private static final byte FORMAT = 1;

  private static final int OWNER_AT = 2 + Short.BYTES;

  private final KeyValueStore<byte[], byte[]> store;

  /** What an entry is. Stored by ordinal. */
  enum Kind {
    SESSION,
    WINDOW,
    CLOCK,
    OPEN_STRETCH,
    STRETCH,
    RANGE,
    FLUSH_TIMER,
    END_TIMER,
    STRETCH_TIMER,
    RANGE_TIMER;

    /** The numbers must not be negative. */
    byte[] key(byte[] owner, long... numbers) {
      ByteBuffer key =
          ByteBuffer.allocate(OWNER_AT + owner.length + numbers.length * Long.BYTES)
              .put(FORMAT)
              .put((byte) ordinal())
              .putShort((short) owner.length)
              .put(owner);
      for (long number : numbers) {
        key.putLong(number);
      }
      return key.array();
    }

    byte[] key(SequenceKey sequence, long... numbers) {
      return key(sequence.bytes(), numbers);
    }

    /** A key that belongs to no sequence. */
    byte[] key(long... numbers) {
      return key(new byte[0], numbers);
    }
  }

  EventStore(KeyValueStore<byte[], byte[]> store) {
    this.store = store;
  }

  static SequenceKey owner(byte[] key) {
    int length = ByteBuffer.wrap(key).getShort(OWNER_AT - Short.BYTES);
    return new SequenceKey(Arrays.copyOfRange(key, OWNER_AT, OWNER_AT + length));
  }

  <T extends SpecificRecordBase> @Nullable T get(byte[] key, Codec<T> codec) {
    byte[] value = store.get(key);
    return value == null ? null : codec.decodeAvro(value);
  }

  void put(byte[] key, byte[] value) {
    store.put(key, value);
  }

  void delete(byte[] key) {
    // The store's own delete would first read the value.
    store.put(key, null);
  }

  /** The first keys between two others, inclusive. */
  List<byte[]> keys(byte[] from, byte[] to, int limit) {
    List<byte[]> keys = new ArrayList<>();
    try (KeyValueIterator<byte[], byte[]> entries = store.range(from, to)) {
      while (keys.size() < limit && entries.hasNext()) {
        keys.add(entries.next().key);
      }
    }
    return keys;
  }
}
