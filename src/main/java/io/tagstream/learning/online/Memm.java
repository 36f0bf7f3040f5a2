package io.tagstream.learning.online;

import io.tagstream.inference.Expectation;
import io.tagstream.inference.Labellings;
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
  public void learn(TrainingStep lesson) {
    int[] gold = lesson.gold();
    Expectation choices = new LocalSoftmax((Chain) lesson.labellings()).after(gold);
    lesson.move(lesson.difference(lesson.labellings().certainly(gold), choices));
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
  public Labellings interpret(Labellings summed) {
    return new LocalSoftmax((Chain) summed).normalised();
  }
}
