package io.tagstream.inference;

import io.tagstream.math.VectorMath;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A Viterbi step that skips what cannot win, with the same result as the full one. A label with few
 * possible predecessors is reached from those alone. For all the others, a previous label is
 * skipped if its best step falls short of some other label's worst.
 */
final class PrunedViterbiStep {
  private static final int MAX_SPARSE_PREDECESSORS = 4;

  private final float[] scores;
  private final int labels;
  private final int stride;
  private final float[] minOutgoing;
  private final float[] maxOutgoing;

  /**
   * The allowed transitions into labels with few predecessors, as pairs of previous label and
   * label.
   */
  private final int[] sparseTransitions;

  PrunedViterbiStep(float[] scores, int labels) {
    this.scores = scores;
    this.labels = labels;
    this.stride = VectorMath.pad(labels);
    minOutgoing = new float[stride];
    maxOutgoing = new float[stride];
    Arrays.fill(minOutgoing, Float.MAX_VALUE);
    Arrays.fill(maxOutgoing, Float.NEGATIVE_INFINITY);
    IntStream.Builder sparse = IntStream.builder();
    for (int label = 0; label < labels; label++) {
      int into = label;
      int[] possible =
          IntStream.range(0, labels)
              .filter(previous -> scores[previous * stride + into] > Float.NEGATIVE_INFINITY)
              .toArray();
      for (int i = 0; possible.length <= MAX_SPARSE_PREDECESSORS && i < possible.length; i++) {
        sparse.add(possible[i]).add(label);
      }
      for (int previous = 0;
          possible.length > MAX_SPARSE_PREDECESSORS && previous < labels;
          previous++) {
        minOutgoing[previous] = Math.min(minOutgoing[previous], scores[previous * stride + label]);
        maxOutgoing[previous] = Math.max(maxOutgoing[previous], scores[previous * stride + label]);
      }
    }
    sparseTransitions = sparse.build().toArray();
  }

  /** Fills the row {@code at} with the best score of reaching each label from the row before. */
  void step(float[] prefixes, int at) {
    int before = at - stride;
    System.arraycopy(minOutgoing, 0, prefixes, at, stride);
    VectorMath.add(prefixes, at, prefixes, before, 1, labels);
    float lowerBound = VectorMath.max(prefixes, at, labels);
    Arrays.fill(prefixes, at, at + stride, Float.NEGATIVE_INFINITY);
    for (int previous = 0; previous < labels; previous++) {
      if (prefixes[before + previous] + maxOutgoing[previous] >= lowerBound) {
        VectorMath.maxInto(
            prefixes, at, scores, previous * stride, prefixes[before + previous], labels);
      }
    }
    for (int i = 0; i < sparseTransitions.length; i += 2) {
      int previous = sparseTransitions[i];
      int label = sparseTransitions[i + 1];
      prefixes[at + label] =
          Math.max(
              prefixes[at + label],
              scores[previous * stride + label] + prefixes[before + previous]);
    }
  }
}
