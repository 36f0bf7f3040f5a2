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
  private static final int FEW = 4;

  private final float[] scores;
  private final int labels;
  private final int stride;
  private final float[] worst;
  private final float[] best;

  /** The possible steps into labels that have few, each as its previous label and its label. */
  private final int[] rareSteps;

  PrunedViterbiStep(float[] scores, int labels) {
    this.scores = scores;
    this.labels = labels;
    this.stride = VectorMath.pad(labels);
    worst = new float[stride];
    best = new float[stride];
    Arrays.fill(worst, Float.MAX_VALUE);
    Arrays.fill(best, Float.NEGATIVE_INFINITY);
    IntStream.Builder rare = IntStream.builder();
    for (int label = 0; label < labels; label++) {
      int into = label;
      int[] possible =
          IntStream.range(0, labels)
              .filter(previous -> scores[previous * stride + into] > Float.NEGATIVE_INFINITY)
              .toArray();
      for (int i = 0; possible.length <= FEW && i < possible.length; i++) {
        rare.add(possible[i]).add(label);
      }
      for (int previous = 0; possible.length > FEW && previous < labels; previous++) {
        worst[previous] = Math.min(worst[previous], scores[previous * stride + label]);
        best[previous] = Math.max(best[previous], scores[previous * stride + label]);
      }
    }
    rareSteps = rare.build().toArray();
  }

  /** Fills the row {@code at} with the best score of reaching each label from the row before. */
  void step(float[] prefixes, int at) {
    int before = at - stride;
    System.arraycopy(worst, 0, prefixes, at, stride);
    VectorMath.add(prefixes, at, prefixes, before, 1, labels);
    float assured = VectorMath.max(prefixes, at, labels);
    Arrays.fill(prefixes, at, at + stride, Float.NEGATIVE_INFINITY);
    for (int previous = 0; previous < labels; previous++) {
      if (prefixes[before + previous] + best[previous] >= assured) {
        VectorMath.maxInto(
            prefixes, at, scores, previous * stride, prefixes[before + previous], labels);
      }
    }
    for (int i = 0; i < rareSteps.length; i += 2) {
      int previous = rareSteps[i];
      int label = rareSteps[i + 1];
      prefixes[at + label] =
          Math.max(
              prefixes[at + label],
              scores[previous * stride + label] + prefixes[before + previous]);
    }
  }
}
