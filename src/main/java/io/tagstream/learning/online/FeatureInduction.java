package io.tagstream.learning.online;

import io.tagstream.data.Hashing;
import io.tagstream.features.Conjunctions;
import io.tagstream.features.Features;
import io.tagstream.learning.TrainingStep;
import io.tagstream.math.SparseVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * Admits pairs of features by their gain (after McCallum, 2003). Wherever the model is wrong, each
 * pair on that item sums the gradient that it would have had for each label. The square of that sum
 * over the sum of the squares estimates what a weight on the pair would gain.
 *
 * <p>The sums live in a hash table of fixed size. A collision decays the sums in the slot, and the
 * newcomer takes it once they are small enough.
 */
public final class FeatureInduction {
  /** About as many mistakes that all point one way: four standard deviations. */
  private static final float MIN_GAIN = 16;

  private static final int SLOTS = 1 << 18;
  private static final float DECAY = 0.9f;

  /** An item with more features offers the pairs of a seeded sample. */
  private static final int MAX_FEATURES = 96;

  private final int budget;
  private final long[] candidates;
  private final float[] sums;
  private final float[] squares;

  /** Admits up to so many pairs. A budget of 0 allocates no table. */
  public FeatureInduction(int budget) {
    this.budget = budget;
    int slots = budget == 0 ? 0 : SLOTS;
    candidates = new long[slots];
    sums = new float[slots];
    squares = new float[slots];
  }

  /** Accumulates the mistakes of a step that has not updated the weights yet. */
  public void observe(TrainingStep step, Conjunctions admitted, long seed) {
    if (admitted.size() >= budget) {
      return;
    }
    SparseVector[] residuals = step.residuals();
    int[][] items = step.features().baseByItem();
    for (int item = 0; item < items.length && admitted.size() < budget; item++) {
      if (residuals[item].size() > 0) {
        accumulate(
            step.features(), sample(step.features(), items[item], seed), residuals[item], admitted);
      }
    }
  }

  /** Distinct features with a value. */
  private static int[] sample(Features features, int[] all, long seed) {
    SortedMap<Long, Integer> shuffled = new TreeMap<>();
    for (int feature : all) {
      if (features.value(feature) != 0) {
        shuffled.putIfAbsent(Hashing.mix(Hashing.mix(seed, features.key(feature)), seed), feature);
      }
    }
    return shuffled.values().stream().limit(MAX_FEATURES).mapToInt(Integer::intValue).toArray();
  }

  private void accumulate(
      Features features, int[] chosen, SparseVector residual, Conjunctions admitted) {
    List<Integer> ready = new ArrayList<>();
    float bestGain = 0;
    long[] best = {};
    for (int i = 0; i < chosen.length; i++) {
      for (int j = 0; j < i; j++) {
        long one = features.key(chosen[i]);
        long other = features.key(chosen[j]);
        float value = Conjunctions.value(features, chosen[i], chosen[j]);
        for (int k = 0; k < residual.size(); k++) {
          int slot =
              add(
                  Hashing.mix(Conjunctions.key(one, other), residual.labels()[k]),
                  value * residual.amounts()[k]);
          float gain = slot < 0 ? 0 : sums[slot] * sums[slot] / squares[slot];
          if (gain >= MIN_GAIN) {
            ready.add(slot);
          }
          if (gain > bestGain && gain >= MIN_GAIN && !admitted.has(one, other)) {
            bestGain = gain;
            best = new long[] {one, other};
          }
        }
      }
    }
    if (bestGain > 0) {
      admitted.admit(best[0], best[1]);
    }
    // The other candidates may owe their gain to the same mistakes, so their sums start again.
    for (int slot : ready) {
      sums[slot] = 0;
      squares[slot] = 0;
    }
  }

  private static int slot(long candidate) {
    return (int) (candidate >>> Integer.SIZE) & (SLOTS - 1);
  }

  /** The candidate's slot, or -1 if another holds it or the gradient is too small to count. */
  private int add(long candidate, float gradient) {
    int slot = slot(candidate);
    float square = gradient * gradient;
    if (square == 0) {
      return -1;
    }
    if (candidates[slot] != candidate) {
      sums[slot] *= DECAY;
      squares[slot] *= DECAY;
      if (squares[slot] > square) {
        return -1;
      }
      candidates[slot] = candidate;
      sums[slot] = 0;
      squares[slot] = 0;
    }
    sums[slot] += gradient;
    squares[slot] += square;
    return slot;
  }

  /** Writes nothing without a budget. */
  public void write(Encoder out) throws IOException {
    if (budget == 0) {
      return;
    }
    int[] held = IntStream.range(0, SLOTS).filter(slot -> squares[slot] > 0).toArray();
    out.writeInt(held.length);
    for (int slot : held) {
      out.writeLong(candidates[slot]);
      out.writeFloat(sums[slot]);
      out.writeFloat(squares[slot]);
    }
  }

  public static FeatureInduction read(Decoder in, int budget) throws IOException {
    FeatureInduction read = new FeatureInduction(budget);
    for (int left = budget == 0 ? 0 : in.readInt(); left > 0; left--) {
      long candidate = in.readLong();
      read.candidates[slot(candidate)] = candidate;
      read.sums[slot(candidate)] = in.readFloat();
      read.squares[slot(candidate)] = in.readFloat();
    }
    return read;
  }
}
