package io.tagstream.inference;

import java.util.Random;
import java.util.function.IntFunction;

/** What follows from a chain's marginals, however they were computed. */
abstract class ChainPosterior implements Posterior {
  final Chain chain;

  /** A padded row of probabilities for each item. */
  final float[] marginals;

  private final int[] likely;

  ChainPosterior(Chain chain) {
    this.likely = new int[chain.labels];
    this.chain = chain;
    this.marginals = chain.scratch.floats(chain.size * chain.stride);
  }

  @Override
  public double probability(int item, int label) {
    return Math.min(1, marginals[item * chain.stride + label]);
  }

  @Override
  public void addLabels(int item, float sign, float cutoff, Tally tally) {
    int at = item * chain.stride;
    for (int label = 0; label < chain.labels; label++) {
      if (marginals[at + label] > cutoff) {
        tally.add(label, sign * marginals[at + label]);
      }
    }
  }

  @Override
  public void addPairs(int item, float sign, float cutoff, IntFunction<Tally> byPrevious) {
    // A pair is never more probable than either of its labels.
    int count = 0;
    for (int label = 0; label < chain.labels; label++) {
      if (marginals[item * chain.stride + label] > cutoff) {
        likely[count++] = label;
      }
    }
    for (int previous = 0; previous < chain.labels; previous++) {
      for (int i = 0; i < count && marginals[(item - 1) * chain.stride + previous] > cutoff; i++) {
        float pair = (float) probability(item, previous, likely[i]);
        if (pair > cutoff) {
          byPrevious.apply(previous).add(likely[i], sign * pair);
        }
      }
    }
  }

  @Override
  public int[] decode() {
    float[] gains = chain.copyNodes();
    for (int i = 0; i < chain.size * chain.stride; i++) {
      gains[i] = gains[i] == Float.NEGATIVE_INFINITY ? gains[i] : marginals[i];
    }
    Transitions possible = chain.transitions.map(Matrix::possibilities, chain.scratch);
    return new Chain(chain.size, chain.labels, gains, possible, chain.scratch).best();
  }

  @Override
  public int[] sample(Random random) {
    int[] path = new int[chain.size];
    for (int item = 0; item < chain.size; item++) {
      double total = 0;
      for (int label = 0; label < chain.labels; label++) {
        double weight =
            item == 0 ? probability(0, label) : probability(item, path[item - 1], label);
        total += weight;
        if (weight > 0 && random.nextDouble() * total < weight) {
          path[item] = label;
        }
      }
    }
    return path;
  }
}
