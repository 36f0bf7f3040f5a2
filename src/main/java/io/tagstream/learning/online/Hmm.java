package io.tagstream.learning.online;

import io.tagstream.data.Hashing;
import io.tagstream.features.Features;
import io.tagstream.inference.Expectation;
import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;
import io.tagstream.math.SparseVector;
import io.tagstream.math.VectorMath;
import io.tagstream.weights.Weights;

/**
 * A hidden Markov model by counting, in which each label emits its item's features as naive Bayes
 * does. The stored weights are the counts. A baseline.
 */
public final class Hmm implements Learner {
  /** The count that every event starts with. */
  static final double PRIOR = 0.1;

  /** The row that counts all that each label has emitted. */
  private static final long EMITTED = Hashing.of("emitted");

  @Override
  public void learn(TrainingStep step) {
    int[] gold = step.gold();
    step.update(step.difference(step.labellings().pointMass(gold), Expectation.NOTHING));
    Features features = step.features();
    float[] emitted = new float[gold.length + 1];
    for (int i = 0; i < features.count(); i++) {
      emitted[features.item(i)] += features.value(i);
    }
    for (int item = 0; item < gold.length; item++) {
      SparseVector deltas =
          new SparseVector(
              new int[] {gold[item]}, new float[] {emitted[item] + emitted[gold.length]});
      step.update((factor, sink) -> sink.accept(EMITTED, factor, deltas));
    }
  }

  @Override
  public boolean isLinear() {
    return false;
  }

  @Override
  public boolean needsChain() {
    return true;
  }

  @Override
  public boolean takesPartialLabels() {
    return false;
  }

  @Override
  public boolean takesNegativeValues() {
    return false;
  }

  @Override
  public Weights interpret(Weights counts, int rows, int labels) {
    return new LogProbabilities(counts, rows, labels);
  }

  private static final class LogProbabilities implements Weights {
    private final Weights counts;
    private final int labels;

    /** For each label, the log-probability of a feature that it has never emitted. */
    private final float[] unseen;

    LogProbabilities(Weights counts, int rows, int labels) {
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
}
