package io.tagstream.features;

import io.tagstream.data.Extent;
import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongPredicate;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** The scales of a model's numeric features. One that has only ever been 0 or 1 needs none. */
public final class Scales {
  private final Map<Long, Scale> scales = new HashMap<>();
  private final Map<Long, Scale> changed = new HashMap<>();

  private long bytes;

  /** Learns from an input's values, and tells whether any scale changed. */
  public boolean observe(Input input) {
    boolean any = false;
    for (Map<String, Double> item : input.features()) {
      for (Map.Entry<String, Double> feature : item.entrySet()) {
        any |= observe(NumericFeatures.key(feature.getKey()), feature.getValue());
      }
    }
    return any;
  }

  private boolean observe(long key, double value) {
    if (value == 0 || (value == 1 && !scales.containsKey(key))) {
      return false;
    }
    Scale known = scales.get(key);
    bytes -= known == null ? 0 : known.bytes();
    Scale scale = known == null ? scales.computeIfAbsent(key, unused -> new Scale()) : known;
    boolean moved = scale.observe(key, value);
    bytes += scale.bytes();
    if (moved) {
      changed.put(key, scale);
    }
    return moved;
  }

  /** About what a learner's scales take on the heap. */
  public long bytes() {
    return bytes;
  }

  /** Drops the scales of all other features. */
  public void retain(LongPredicate keys) {
    scales.keySet().removeIf(key -> !keys.test(key));
    changed.keySet().retainAll(scales.keySet());
    count();
  }

  private void count() {
    bytes = scales.values().stream().mapToLong(Scale::bytes).sum();
  }

  @Nullable Scale get(long key) {
    return scales.get(key);
  }

  /** A hash of all that scaling reads, whatever the order of the entries. */
  public long fingerprint() {
    long sum = 0;
    for (Map.Entry<Long, Scale> entry : scales.entrySet()) {
      sum += Hashing.mix(entry.getKey(), entry.getValue().fingerprint());
    }
    return sum;
  }

  public void write(Encoder out, Extent extent) throws IOException {
    Map<Long, Scale> chosen = extent == Extent.CHANGES ? changed : scales;
    out.writeInt(chosen.size());
    for (Map.Entry<Long, Scale> entry : chosen.entrySet()) {
      out.writeLong(entry.getKey());
      entry.getValue().write(out, extent == Extent.LEARNER);
    }
  }

  public static Scales read(Decoder in) throws IOException {
    Scales read = new Scales();
    for (int left = in.readInt(); left > 0; left--) {
      read.scales.put(in.readLong(), Scale.read(in));
    }
    read.count();
    return read;
  }

  public void putAll(Scales others) {
    scales.putAll(others.scales);
  }

  /** Starts the next set of {@link Extent#CHANGES}. */
  public void markPublished() {
    changed.clear();
  }
}
