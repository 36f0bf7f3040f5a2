package io.tagstream.inference;

import io.tagstream.math.SparseAccumulator;
import io.tagstream.math.VectorMath;
import java.util.function.IntFunction;

/** A posterior that is given by the marginals of single labels and of linked pairs. */
public abstract class Marginals implements Posterior {
  private final PairwiseLabellings lattice;

  /** A padded row of probabilities for each item. */
  public final float[] marginals;

  private final int[] likely;

  public Marginals(PairwiseLabellings lattice) {
    this.lattice = lattice;
    this.likely = new int[lattice.labels];
    this.marginals = lattice.scratch.floats(lattice.size * lattice.stride);
  }

  @Override
  public double probability(int item, int label) {
    return Math.min(1, marginals[item * lattice.stride + label]);
  }

  @Override
  public void addLabels(int item, float sign, float cutoff, SparseAccumulator accumulator) {
    int at = item * lattice.stride;
    for (int label = 0; label < lattice.labels; label++) {
      if (marginals[at + label] > cutoff) {
        accumulator.add(label, sign * marginals[at + label]);
      }
    }
  }

  @Override
  public void addPairs(
      int link, float sign, float cutoff, IntFunction<SparseAccumulator> byPrevious) {
    int start = lattice.from(link) * lattice.stride;
    int end = lattice.to(link) * lattice.stride;
    // A pair is never more probable than either of its labels.
    int count = 0;
    for (int label = 0; label < lattice.labels; label++) {
      if (marginals[end + label] > cutoff) {
        likely[count++] = label;
      }
    }
    for (int previous = 0; previous < lattice.labels; previous++) {
      for (int i = 0; i < count && marginals[start + previous] > cutoff; i++) {
        float pair = (float) probability(link, previous, likely[i]);
        if (pair > cutoff) {
          byPrevious.apply(previous).add(likely[i], sign * pair);
        }
      }
    }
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
