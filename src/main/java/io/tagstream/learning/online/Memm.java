package io.tagstream.learning.online;

import io.tagstream.inference.Expectation;
import io.tagstream.inference.chain.Chain;
import io.tagstream.inference.chain.LocalSoftmax;
import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;

/**
 * The maximum-entropy Markov model (McCallum, Freitag and Pereira, 2000): a logistic regression for
 * each label given the one before. A baseline, and defined on chains only.
 */
public final class Memm implements Learner {
  @Override
  public void learn(TrainingStep step) {
    int[] gold = step.gold();
    Expectation choices = new LocalSoftmax((Chain) step.labellings()).after(gold);
    step.update(step.difference(step.labellings().pointMass(gold), choices));
  }

  @Override
  public boolean needsChain() {
    return true;
  }

  @Override
  public boolean takesPartialLabels() {
    return false;
  }
}
