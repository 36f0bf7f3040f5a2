package io.tagstream.features;

import io.tagstream.data.Hashing;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * The scale of one numeric feature, from quantiles of a uniform sample of its non-zero values,
 * which makes it robust to outliers.
 */
final class FeatureScale {
  /** No scaled value is larger. */
  static final double CLIP = 4;

  private static final int SAMPLE = 64;
  private static final double NARROW = 0.5;
  private static final double VERY_NARROW = 0.001;
  private static final double MIN_AMPLITUDE = 0.03;
  private static final double CENTRED_CLIP = 1.5;
  private static final double LEAST_VARIANCE = 0.01;

  private double[] values = new double[0];

  /** How far each sampled value was from the value before it. */
  private double[] jumps = new double[0];

  private double previous;
  private long seen;

  private double magnitude = 1;
  private double centre;
  private double spread;
  private double amplitude;

  /** Whether the sample is large enough to be robust to one outlier. */
  private boolean robust;

  /** Adds a value to the sample, and returns whether that changed the scale. */
  boolean observe(long key, double value) {
    long slot = seen < SAMPLE ? seen : Hashing.draw(key, seen, seen + 1);
    double jump = Math.abs(value - previous);
    previous = value;
    seen++;
    if (slot >= SAMPLE) {
      return false;
    }
    if (slot == values.length) {
      values = Arrays.copyOf(values, values.length + 1);
      jumps = Arrays.copyOf(jumps, values.length);
    }
    values[(int) slot] = value;
    jumps[(int) slot] = jump;
    estimate(sorted(values), sorted(jumps)[(jumps.length - 1) / 2]);
    return true;
  }

  /** About what it takes on the heap, with its entries in maps. */
  long bytes() {
    return 240 + 2L * Double.BYTES * values.length;
  }

  private static double[] sorted(double[] sample) {
    double[] sorted = sample.clone();
    Arrays.sort(sorted);
    return sorted;
  }

  private void estimate(double[] sorted, double usualJump) {
    int trimmed = (sorted.length + 6) / 8;
    double low = sorted[Math.min(trimmed, (sorted.length - 1) / 2)];
    double high = sorted[sorted.length - 1 - trimmed];
    magnitude = Math.max(Math.abs(low), Math.abs(high));
    centre = low / 2 + high / 2;
    spread = high / 2 - low / 2;
    robust = sorted.length > 2;
    // A slowly drifting value correlates with the labels by chance for long periods, so its centred
    // feature gets a small amplitude. The exception is a range so narrow that the uncentred feature
    // carries no signal.
    double width = spread / Math.abs(centre);
    double volatility = usualJump / spread;
    double strength = Math.max(volatility * volatility, VERY_NARROW / width);
    amplitude = width > 0 && width < NARROW ? Math.max(MIN_AMPLITUDE, Math.min(1, strength)) : 0;
  }

  /** The value in units of the feature's usual size; zero stays zero. */
  float relative(double value) {
    // A binary feature has no scale until some other value comes, and that may be an outlier.
    return value == 1 && !robust ? 1 : (float) clip(value / magnitude, CLIP);
  }

  /**
   * The value's distance from the usual one, for a feature whose values lie so close together that
   * {@link #relative} blurs them; zero for any other.
   */
  float centred(double value) {
    return amplitude == 0 ? 0 : (float) (amplitude * clip((value - centre) / spread, CENTRED_CLIP));
  }

  /** Roughly that of {@link #relative}, with a floor for a feature that hardly varies. */
  double variance() {
    double deviation = spread / magnitude;
    return spread == 0 ? 1 : Math.max(deviation * deviation, LEAST_VARIANCE);
  }

  static double clip(double value, double limit) {
    return Math.max(-limit, Math.min(limit, value));
  }

  /** A hash of all that scaling reads. */
  long fingerprint() {
    long hash = robust ? 1 : 0;
    for (double part : new double[] {magnitude, centre, spread, amplitude}) {
      hash = Hashing.mix(hash, Double.doubleToLongBits(part));
    }
    return hash;
  }

  void write(Encoder out, boolean withSample) throws IOException {
    for (double part : new double[] {magnitude, centre, spread, amplitude}) {
      out.writeDouble(part);
    }
    out.writeBoolean(robust);
    out.writeDouble(withSample ? previous : 0);
    out.writeLong(withSample ? seen : 0);
    for (int i = 0; withSample && i < values.length; i++) {
      out.writeDouble(values[i]);
      out.writeDouble(jumps[i]);
    }
  }

  static FeatureScale read(Decoder in) throws IOException {
    FeatureScale scale = new FeatureScale();
    scale.magnitude = in.readDouble();
    scale.centre = in.readDouble();
    scale.spread = in.readDouble();
    scale.amplitude = in.readDouble();
    scale.robust = in.readBoolean();
    scale.previous = in.readDouble();
    scale.seen = in.readLong();
    scale.values = new double[(int) Objects.checkIndex(Math.min(scale.seen, SAMPLE), SAMPLE + 1)];
    scale.jumps = new double[scale.values.length];
    for (int i = 0; i < scale.values.length; i++) {
      scale.values[i] = in.readDouble();
      scale.jumps[i] = in.readDouble();
    }
    return scale;
  }
}
