package io.tagstream.inference.chain;

import io.tagstream.inference.Expectation;
import io.tagstream.math.SparseAccumulator;
import io.tagstream.math.VectorMath;
import java.util.function.IntFunction;

/** A chain read as a series of separate choices, each a softmax given the label before it. */
public final class LocalSoftmax {
  private final Chain chain;
  private final float[] row;

  public LocalSoftmax(Chain chain) {
    this.chain = chain;
    this.row = new float[chain.stride];
  }

  /** The chain whose scores are the log-probabilities of those choices. */
  public Chain normalised() {
    float[] nodes = chain.copyNodes();
    float first = choose(0, 0);
    for (int label = 0; label < chain.labels; label++) {
      nodes[label] -= first;
    }
    // A choice's normaliser depends only on the label before it, so that label can carry it.
    for (int item = 1; item < chain.size; item++) {
      for (int previous = 0; previous < chain.labels; previous++) {
        nodes[(item - 1) * chain.stride + previous] -= choose(item, previous);
      }
    }
    return chain.withNodes(nodes);
  }

  /** The choices made when each item follows the given path's label before it. */
  public Expectation after(int[] path) {
    return new Expectation() {
      @Override
      public void addLabels(int item, float sign, float cutoff, SparseAccumulator accumulator) {
        choose(item, item == 0 ? 0 : path[item - 1]);
        for (int label = 0; label < chain.labels; label++) {
          if (row[label] > cutoff) {
            accumulator.add(label, sign * row[label]);
          }
        }
      }

      @Override
      public void addPairs(
          int item, float sign, float cutoff, IntFunction<SparseAccumulator> byPrevious) {
        addLabels(item, sign, cutoff, byPrevious.apply(path[item - 1]));
      }
    };
  }

  /** Leaves the choice's probabilities in the row, and returns the log of its normaliser. */
  private float choose(int item, int previous) {
    System.arraycopy(chain.nodes, item * chain.stride, row, 0, chain.stride);
    if (item > 0) {
      VectorMath.add(
          row, 0, chain.transitions.into(item).scores(), previous * chain.stride, 1, chain.labels);
    }
    float max = VectorMath.max(row, 0, chain.labels);
    if (max == Float.NEGATIVE_INFINITY) {
      return 0;
    }
    VectorMath.exp(row, 0, row, 0, max, chain.labels);
    float sum = VectorMath.sum(row, 0, chain.labels);
    VectorMath.scale(row, 0, 1 / sum, chain.labels);
    return max + (float) StrictMath.log(sum);
  }
}
