package io.tagstream.model;

import io.tagstream.data.Hashing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** A uniform sample of the examples learned, packed, from which to replay. */
final class Reservoir {
  private static final long MAX_BYTES = 64 << 20;

  private final int capacity;
  private final List<byte[]> kept = new ArrayList<>();
  private long offered;
  private long bytes;

  Reservoir(int capacity) {
    this.capacity = capacity;
  }

  boolean isEmpty() {
    return kept.isEmpty();
  }

  void offer(Supplier<byte[]> example, long seed) {
    boolean room = kept.size() < capacity && bytes < MAX_BYTES;
    long slot = room ? kept.size() : Hashing.draw(~seed, offered, offered + 1);
    offered++;
    if (room) {
      add(example.get());
    } else if (slot < kept.size()) {
      byte[] packed = example.get();
      bytes += packed.length - kept.set((int) slot, packed).length;
      while (bytes > 2 * MAX_BYTES) {
        bytes -= kept.remove(kept.size() - 1).length;
      }
    }
  }

  private void add(byte[] packed) {
    kept.add(packed);
    bytes += packed.length;
  }

  byte[] draw(long seed, long step) {
    return kept.get((int) Hashing.draw(seed, step, kept.size()));
  }

  void clear() {
    kept.clear();
    offered = 0;
    bytes = 0;
  }

  void write(Encoder out) throws IOException {
    out.writeLong(offered);
    out.writeInt(kept.size());
    for (byte[] example : kept) {
      out.writeBytes(example);
    }
  }

  static Reservoir read(Decoder in, int capacity) throws IOException {
    Reservoir reservoir = new Reservoir(capacity);
    reservoir.offered = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      reservoir.add(in.readBytes(null).array());
    }
    return reservoir;
  }
}
