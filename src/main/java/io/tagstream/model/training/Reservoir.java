package io.tagstream.model.training;

import io.tagstream.data.Hashing;
import io.tagstream.io.Binary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** A uniform sample of the examples learned, packed, from which to replay. */
final class Reservoir {
  private static final long MAX_BYTES = 64 << 20;

  private final int capacity;
  private final List<Kept> kept = new ArrayList<>();
  private final Map<String, Integer> slotsById = new HashMap<>();
  private long offered;
  private long bytes;

  private record Kept(@Nullable String id, long number, byte[] packed) {
    long bytes() {
      return packed.length + (id == null ? 0L : id.length());
    }
  }

  Reservoir(int capacity) {
    this.capacity = capacity;
  }

  boolean isEmpty() {
    return kept.isEmpty();
  }

  /** An example takes the place of one with its id; any other takes its chance. */
  void offer(@Nullable String id, long number, Supplier<byte[]> example, long seed) {
    Integer earlier = id == null ? null : slotsById.get(id);
    long slot = earlier == null ? nextSlot(seed) : earlier;
    if (slot >= 0) {
      put((int) slot, new Kept(id, number, example.get()));
    }
    while (bytes > 2 * MAX_BYTES) {
      remove(kept.size() - 1);
    }
  }

  /** Negative for an example that is not to be kept. */
  private long nextSlot(long seed) {
    long number = offered++;
    if (kept.size() < capacity && bytes < MAX_BYTES) {
      return kept.size();
    }
    long slot = Hashing.draw(~seed, number, number + 1);
    return slot < kept.size() ? slot : -1;
  }

  private void put(int slot, Kept example) {
    if (slot == kept.size()) {
      kept.add(example);
    } else {
      release(kept.set(slot, example));
    }
    bytes += example.bytes();
    if (example.id != null) {
      slotsById.put(example.id, slot);
    }
  }

  private void release(Kept example) {
    bytes -= example.bytes();
    slotsById.remove(example.id);
  }

  private void remove(int slot) {
    Kept last = kept.remove(kept.size() - 1);
    release(last);
    if (slot < kept.size()) {
      put(slot, last);
    }
  }

  boolean has(@Nullable String id) {
    return slotsById.containsKey(id);
  }

  void forget(String id) {
    Integer slot = slotsById.get(id);
    if (slot != null) {
      remove(slot);
    }
  }

  /** The test is given each example, and its number among all that the model has learned. */
  void removeIf(BiPredicate<byte[], Long> unwanted) {
    for (int slot = kept.size() - 1; slot >= 0; slot--) {
      if (unwanted.test(kept.get(slot).packed, kept.get(slot).number)) {
        remove(slot);
      }
    }
  }

  byte[] draw(long seed, long step) {
    return kept.get((int) Hashing.draw(seed, step, kept.size())).packed;
  }

  void clear() {
    kept.clear();
    slotsById.clear();
    offered = 0;
    bytes = 0;
  }

  void write(Encoder out) throws IOException {
    out.writeLong(offered);
    out.writeInt(kept.size());
    for (Kept example : kept) {
      out.writeBoolean(example.id != null);
      if (example.id != null) {
        out.writeString(example.id);
      }
      out.writeLong(example.number);
      out.writeBytes(example.packed);
    }
  }

  static Reservoir read(Decoder in, int capacity) throws IOException {
    Reservoir reservoir = new Reservoir(capacity);
    reservoir.offered = in.readLong();
    for (int slot = 0, size = in.readInt(); slot < size; slot++) {
      String id = in.readBoolean() ? Binary.readString(in) : null;
      reservoir.put(slot, new Kept(id, in.readLong(), Binary.readBytes(in)));
    }
    return reservoir;
  }
}
