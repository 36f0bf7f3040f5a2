package io.tagstream.learning.online;

import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;

/** The structured perceptron (Collins, 2002): toward the gold labels, away from the prediction. */
public final class Perceptron implements Learner {
  @Override
  public void learn(TrainingStep step) {
    int[] predicted = step.labellings().best();
    step.update(step.difference(step.strictAgainst(predicted).gold(), predicted));
  }
}
