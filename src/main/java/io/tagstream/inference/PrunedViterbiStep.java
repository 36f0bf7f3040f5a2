package io.tagstream.inference;

import io.tagstream.math.VectorMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A Viterbi step that skips what cannot win, with the same result as the full one. A label with few
 * possible predecessors is reached from those alone. For all the others, a previous label is
 * skipped if it trails the leading one by more than any step can make up.
 */
final class PrunedViterbiStep {
  private static final int MAX_SPARSE_PREDECESSORS = 4;

  /** Stands for the advantage over a forbidden step, as infinity would not add up. */
  private static final float HUGE = 1e30f;

  /** More than the relative rounding error of a difference. */
  private static final float ROUNDING = 1e-6f;

  private final PairScores pairs;

  private final int labels;
  private final int stride;

  /** The labels that have many predecessors. */
  private final BitSet open = new BitSet();

  /** For each previous label, its worst step into those. */
  private final float[] minOutgoing;

  /** For each of the other labels, its step to itself. */
  private final float[] loops;

  /** The further steps into those: first one for each label that has any, and then the rest. */
  private final Step[] firstSteps;

  private final Step[] otherSteps;

  /**
   * By the leading label, each made when first needed: the most that every other can gain on it.
   */
  private final AtomicReferenceArray<float @Nullable []> gains;

  private record Step(int previous, int label, float score) {}

  PrunedViterbiStep(PairScores pairs, int labels) {
    this.pairs = pairs;
    this.labels = labels;
    this.stride = VectorMath.pad(labels);
    this.gains = new AtomicReferenceArray<>(labels);
    minOutgoing = filled(HUGE);
    loops = filled(Float.NEGATIVE_INFINITY);
    List<Step> first = new ArrayList<>();
    List<Step> others = new ArrayList<>();
    for (int label = 0; label < labels; label++) {
      int possible = 0;
      for (int previous = 0; previous < labels; previous++) {
        possible += pairs.score(previous, label) > Float.NEGATIVE_INFINITY ? 1 : 0;
      }
      open.set(label, possible > MAX_SPARSE_PREDECESSORS);
      List<Step> steps = first;
      for (int previous = 0; previous < labels; previous++) {
        float score = pairs.score(previous, label);
        if (possible > MAX_SPARSE_PREDECESSORS) {
          minOutgoing[previous] = Math.min(minOutgoing[previous], score);
        } else if (previous == label) {
          loops[label] = score;
        } else if (score > Float.NEGATIVE_INFINITY) {
          steps.add(new Step(previous, label, score));
          steps = others;
        }
      }
    }
    firstSteps = first.toArray(Step[]::new);
    otherSteps = others.toArray(Step[]::new);
  }

  /** A row with room for {@link VectorMath#nextAtLeast} to read beyond it. */
  private float[] filled(float value) {
    float[] row = new float[stride + VectorMath.BLOCK];
    Arrays.fill(row, value);
    return row;
  }

  /** Fills the row {@code at} with the best score of reaching each label from the row before. */
  void step(float[] prefixes, int at) {
    int before = at - stride;
    System.arraycopy(minOutgoing, 0, prefixes, at, stride);
    VectorMath.add(prefixes, at, prefixes, before, 1, labels);
    float best = VectorMath.max(prefixes, at, labels);
    int leader = VectorMath.nextAtLeast(prefixes, before, minOutgoing, best, 0, labels);
    float lead = prefixes[before + leader];
    float[] gain = gainsOn(leader);
    Arrays.fill(prefixes, at, at + stride, Float.NEGATIVE_INFINITY);
    for (Step step : firstSteps) {
      prefixes[at + step.label] = prefixes[before + step.previous] + step.score;
    }
    for (Step step : otherSteps) {
      prefixes[at + step.label] =
          Math.max(prefixes[at + step.label], prefixes[before + step.previous] + step.score);
    }
    VectorMath.maxOfSums(prefixes, at, before, loops, labels);
    for (int previous = VectorMath.nextAtLeast(prefixes, before, gain, lead, 0, labels);
        previous < labels;
        previous = VectorMath.nextAtLeast(prefixes, before, gain, lead, previous + 1, labels)) {
      VectorMath.maxInto(
          prefixes, at, pairs.scores(), previous * stride, prefixes[before + previous], labels);
    }
  }

  private float[] gainsOn(int leader) {
    float[] gain = gains.get(leader);
    if (gain == null) {
      float[] negated = new float[stride];
      for (int label = 0; label < labels; label++) {
        negated[label] =
            open.get(label) ? Math.min(HUGE, -pairs.score(leader, label)) : Float.NEGATIVE_INFINITY;
      }
      gain = filled(0);
      VectorMath.maxPlus(gain, 0, negated, 0, pairs.transposed(), labels);
      for (int label = 0; label < labels; label++) {
        gain[label] *= gain[label] > 0 ? 1 + ROUNDING : 1 - ROUNDING;
      }
      gains.set(leader, gain);
    }
    return gain;
  }
}
