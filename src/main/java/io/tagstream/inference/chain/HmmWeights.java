package io.tagstream.inference.chain;

import io.tagstream.data.Hashing;
import io.tagstream.math.VectorMath;
import io.tagstream.weights.Weights;

/** A hidden Markov model's counts, read as smoothed log-probabilities. */
public final class HmmWeights implements Weights {
  /** The count that every event starts with. */
  private static final double PRIOR = 0.1;

  /** The key of the row that counts all that each label has emitted. */
  public static final long EMITTED = Hashing.of("emitted");

  private final Weights counts;
  private final int labels;

  /** For each label, the log-probability of a feature that it has never emitted. */
  private final float[] unseen;

  public HmmWeights(Weights counts, int rows, int labels) {
    this.counts = counts;
    this.labels = labels;
    this.unseen = row(EMITTED);
    for (int label = 0; label < labels; label++) {
      unseen[label] = (float) -StrictMath.log(unseen[label] / PRIOR + Math.max(rows, 1));
    }
  }

  @Override
  public void addRow(long key, float value, float[] scores, int at) {
    float[] row = row(key);
    // A feature that no label has emitted is no evidence, though it would favour rare labels.
    if (VectorMath.max(row, 0, labels) > 0) {
      for (int label = 0; label < labels; label++) {
        scores[at + label] += value * (unseen[label] + logOverPrior(row[label]));
      }
    }
  }

  @Override
  public void addPairRow(long key, float[] scores, int at) {
    float[] row = row(key);
    float total = (float) StrictMath.log(VectorMath.sum(row, 0, labels) / PRIOR + labels);
    for (int label = 0; label < labels; label++) {
      scores[at + label] += logOverPrior(row[label]) - total;
    }
  }

  private float[] row(long key) {
    float[] row = new float[VectorMath.pad(labels)];
    counts.addRow(key, 1, row, 0);
    return row;
  }

  private static float logOverPrior(float count) {
    return count > 0 ? (float) StrictMath.log1p(count / PRIOR) : 0;
  }
}
