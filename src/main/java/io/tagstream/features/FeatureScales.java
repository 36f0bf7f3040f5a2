package io.tagstream.features;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.WriteScope;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongPredicate;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** The scales of a model's numeric features. One that has only ever been 0 or 1 needs none. */
public final class FeatureScales {
  private final Map<Long, FeatureScale> scales = new HashMap<>();
  private final Map<Long, FeatureScale> changed = new HashMap<>();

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
    FeatureScale known = scales.get(key);
    bytes -= known == null ? 0 : known.bytes();
    FeatureScale scale =
        known == null ? scales.computeIfAbsent(key, unused -> new FeatureScale()) : known;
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
    bytes = scales.values().stream().mapToLong(FeatureScale::bytes).sum();
  }

  @Nullable FeatureScale get(long key) {
    return scales.get(key);
  }

  /** A hash of all that scaling reads, whatever the order of the entries. */
  public long fingerprint() {
    long sum = 0;
    for (Map.Entry<Long, FeatureScale> entry : scales.entrySet()) {
      sum += Hashing.mix(entry.getKey(), entry.getValue().fingerprint());
    }
    return sum;
  }

  public void write(Encoder out, WriteScope scope) throws IOException {
    Map<Long, FeatureScale> chosen = scope == WriteScope.CHANGES ? changed : scales;
    out.writeInt(chosen.size());
    for (Map.Entry<Long, FeatureScale> entry : chosen.entrySet()) {
      out.writeLong(entry.getKey());
      entry.getValue().write(out, scope == WriteScope.LEARNER);
    }
  }

  public static FeatureScales read(Decoder in) throws IOException {
    FeatureScales read = new FeatureScales();
    for (int left = in.readInt(); left > 0; left--) {
      read.scales.put(in.readLong(), FeatureScale.read(in));
    }
    read.count();
    return read;
  }

  public void putAll(FeatureScales others) {
    scales.putAll(others.scales);
  }

  /** Starts the next set of {@link WriteScope#CHANGES}. */
  public void markPublished() {
    changed.clear();
  }
}
