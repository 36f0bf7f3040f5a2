package io.tagstream.features;

import io.tagstream.data.Hashing;
import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * The size of one numeric feature, from quantiles of a uniform sample of its non-zero values. A few
 * wild values move no quantile, whenever they come.
 */
final class Scale {
  private static final int SAMPLE = 64;
  static final double CLIP = 4;

  private double[] sample = new double[0];
  private long seen;
  private double magnitude = 1;
  private double centre;
  private double spread;

  /** Whether the sample is large enough to outvote a wild value. */
  private boolean robust;

  /** Takes note of a value, and tells whether that changed the scale. */
  boolean observe(long key, double value) {
    long slot = seen < SAMPLE ? seen : Hashing.draw(key, seen, seen + 1);
    seen++;
    if (slot >= SAMPLE) {
      return false;
    }
    if (slot == sample.length) {
      sample = Arrays.copyOf(sample, sample.length + 1);
    }
    sample[(int) slot] = value;
    double[] sorted = sample.clone();
    Arrays.sort(sorted);
    int trimmed = (sorted.length + 6) / 8;
    double low = sorted[Math.min(trimmed, (sorted.length - 1) / 2)];
    double high = sorted[sorted.length - 1 - trimmed];
    magnitude = Math.max(Math.abs(low), Math.abs(high));
    centre = low / 2 + high / 2;
    spread = high / 2 - low / 2;
    robust = sorted.length > 2;
    return true;
  }

  /** The value in units of the feature's usual size; zero stays zero. */
  float relative(double value) {
    // A flag has no scale until some other value comes, and that one may be wild.
    return value == 1 && !robust ? 1 : clip(value / magnitude);
  }

  /** Whether values lie so close together, far from zero, that {@link #relative} blurs them. */
  boolean isNarrow() {
    return spread > 0
        && spread < Double.parseDouble(System.getProperty("narrow", "0.05")) * Math.abs(centre);
  }

  /** The value's distance from the usual one, in units of the usual distance. */
  float centred(double value) {
    return clip((value - centre) / spread);
  }

  private static float clip(double value) {
    return (float) Math.max(-CLIP, Math.min(CLIP, value));
  }

  /** A hash of all that scaling reads. */
  long fingerprint() {
    long hash = Hashing.mix(Double.doubleToLongBits(magnitude), Double.doubleToLongBits(centre));
    return Hashing.mix(Hashing.mix(hash, Double.doubleToLongBits(spread)), robust ? 1 : 0);
  }

  void write(Encoder out, boolean withSample) throws IOException {
    out.writeDouble(magnitude);
    out.writeDouble(centre);
    out.writeDouble(spread);
    out.writeBoolean(robust);
    out.writeLong(withSample ? seen : 0);
    for (int i = 0; withSample && i < sample.length; i++) {
      out.writeDouble(sample[i]);
    }
  }

  static Scale read(Decoder in) throws IOException {
    Scale scale = new Scale();
    scale.magnitude = in.readDouble();
    scale.centre = in.readDouble();
    scale.spread = in.readDouble();
    scale.robust = in.readBoolean();
    scale.seen = in.readLong();
    scale.sample = new double[(int) Math.min(scale.seen, SAMPLE)];
    for (int i = 0; i < scale.sample.length; i++) {
      scale.sample[i] = in.readDouble();
    }
    return scale;
  }
}
