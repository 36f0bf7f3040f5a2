package io.tagstream.inference;

import io.tagstream.math.SparseAccumulator;
import io.tagstream.math.VectorMath;
import java.util.function.IntFunction;

/** A posterior that is given by the marginals of single labels and of linked pairs. */
public abstract class Marginals implements Posterior {
  /** More than an item's marginals can differ from a sum of 1. */
  private static final float ROUNDING = 0.005f;

  private final PairwiseLabellings lattice;

  /** A padded row of probabilities for each item. */
  public final float[] marginals;

  private final int[] likely;
  private final int[] likelyBefore;

  public Marginals(PairwiseLabellings lattice) {
    this.lattice = lattice;
    this.likely = new int[lattice.labels];
    this.likelyBefore = new int[lattice.labels];
    this.marginals = lattice.scratch.floats(lattice.size * lattice.stride);
  }

  @Override
  public double probability(int item, int label) {
    return Math.min(1, marginals[item * lattice.stride + label]);
  }

  @Override
  public void addLabels(int item, float sign, float cutoff, SparseAccumulator accumulator) {
    for (int i = 0, count = listLikely(item, cutoff, likely); i != count; i++) {
      accumulator.add(likely[i], sign * marginals[item * lattice.stride + likely[i]]);
    }
  }

  @Override
  public boolean isNearlySure(int item, int label, float mass) {
    return lattice.isExact() && marginals[item * lattice.stride + label] > 1 - mass + ROUNDING;
  }

  @Override
  public void addPairs(
      int link, float sign, float cutoff, IntFunction<SparseAccumulator> byPrevious) {
    // A pair is never more probable than either of its labels.
    int befores = listLikely(lattice.from(link), cutoff, likelyBefore);
    int count = listLikely(lattice.to(link), cutoff, likely);
    for (int before = 0; before != befores; before++) {
      int previous = likelyBefore[before];
      for (int i = 0; i != count; i++) {
        float pair = (float) probability(link, previous, likely[i]);
        if (pair > cutoff) {
          byPrevious.apply(previous).add(likely[i], sign * pair);
        }
      }
    }
  }

  /**
   * Lists an item's labels that are more probable than the cutoff, and returns how many they are.
   */
  private int listLikely(int item, float cutoff, int[] labels) {
    int count = 0;
    for (int label = 0, at = item * lattice.stride; label < lattice.labels; label++) {
      // Without a branch, as they come in no order.
      labels[count] = label;
      count += Float.floatToRawIntBits(cutoff - marginals[at + label]) >>> 31;
    }
    return count;
  }

  @Override
  public int[] decode() {
    float[] utilities = lattice.copyNodes();
    for (int at = 0; at < lattice.size * lattice.stride; at += lattice.stride) {
      for (int label = 0; label < lattice.labels; label++) {
        if (utilities[at + label] > Float.NEGATIVE_INFINITY) {
          // A hidden state's utility is the marginal of its label.
          utilities[at + label] =
              VectorMath.sum(marginals, at + label - label % lattice.hidden, lattice.hidden);
        }
      }
    }
    return lattice.bestBy(utilities);
  }
}
