package io.tagstream.inference;

import io.tagstream.math.Exponentials;
import io.tagstream.math.Scratch;
import io.tagstream.math.VectorMath;
import org.jspecify.annotations.Nullable;

/** Label-to-label scores: a padded row for each previous label. */
public final class PairScores {
  // A pruned Viterbi step is costly to prepare, and pays only for many labels and a matrix that is
  // used often.
  private static final int PRUNING_MIN_LABELS = 32;
  private static final int PRUNING_AFTER_STEPS = 256;

  private final float[] scores;
  private final int labels;
  private final int stride;
  private final Scratch scratch;
  private volatile @Nullable Exponentials exponentials;
  private volatile @Nullable PrunedViterbiStep pruned;
  private volatile float @Nullable [] transposed;
  private int steps;

  public PairScores(float[] scores, int labels, Scratch scratch) {
    this.scores = scores;
    this.labels = labels;
    this.stride = VectorMath.pad(labels);
    this.scratch = scratch;
  }

  public float[] scores() {
    return scores;
  }

  /** The scores with a row for each next label. */
  public float[] transposed() {
    float[] made = transposed;
    if (made == null) {
      made = transpose();
      transposed = made;
    }
    return made;
  }

  private float[] transpose() {
    float[] into = new float[labels * stride];
    for (int label = 0; label < labels; label++) {
      for (int to = label * stride, end = to + labels, from = label;
          to < end;
          to++, from += stride) {
        into[to] = scores[from];
      }
    }
    return into;
  }

  public float score(int previous, int label) {
    return scores[previous * stride + label];
  }

  /** Fills the row {@code at} with the best score of reaching each label from the row before. */
  public void viterbiStep(float[] prefixes, int at) {
    PrunedViterbiStep found = pruned;
    if (found != null) {
      found.step(prefixes, at);
      return;
    }
    VectorMath.maxPlus(prefixes, at, prefixes, at - stride, scores, labels);
    // Unsynchronised: a lost increment only delays the pruning.
    if (labels > PRUNING_MIN_LABELS && ++steps >= PRUNING_AFTER_STEPS) {
      pruned = new PrunedViterbiStep(this, labels);
    }
  }

  public PairScores times(float factor, Scratch into) {
    float[] scaled = into.copy(scores, labels * stride);
    VectorMath.scale(scaled, 0, factor, labels * stride);
    return new PairScores(scaled, labels, into);
  }

  /** Zero where a transition is allowed, and negative infinity elsewhere. */
  public PairScores allowedTransitions(Scratch into) {
    float[] possible = into.floats(labels * stride);
    for (int i = 0; i < labels * stride; i++) {
      possible[i] = scores[i] == Float.NEGATIVE_INFINITY ? scores[i] : 0;
    }
    return new PairScores(possible, labels, into);
  }

  public Exponentials exponentials() {
    Exponentials made = exponentials;
    return made == null ? exponentiate() : made;
  }

  private synchronized Exponentials exponentiate() {
    if (exponentials == null) {
      exponentials = scratch.exponentials(scores, labels);
    }
    return exponentials;
  }
}
