package io.tagstream.learning.online;

import io.tagstream.features.Features;
import io.tagstream.inference.Expectation;
import io.tagstream.inference.chain.HmmWeights;
import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;
import io.tagstream.math.SparseVector;

/**
 * A hidden Markov model by counting, in which each label emits its item's features as naive Bayes
 * does. The stored weights are the counts. A baseline.
 */
public final class Hmm implements Learner {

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
      step.update((factor, sink) -> sink.accept(HmmWeights.EMITTED, factor, deltas));
    }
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
}
