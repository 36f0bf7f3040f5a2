package io.tagstream.learning.online;

import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;

/**
 * Direct loss minimisation (McAllester, Hazan and Keshet, 2010): from the prediction toward a
 * nearby labelling that costs less. The search widens until it finds one, or learning would stall.
 */
public record DirectLoss(float margin) implements Learner {
  private static final int MAX_WIDENINGS = 16;

  @Override
  public void learn(TrainingStep step) {
    int[] predicted = step.labellings().best();
    TrainingStep correction = step.strictAgainst(predicted);
    int[] better = predicted;
    boolean wrong = step.target().cost(predicted) > 0;
    for (int i = 0;
        wrong && i < MAX_WIDENINGS && step.target().hasSameLabels(better, predicted);
        i++) {
      better = step.withSymmetryBroken(correction.costAugmented(-Math.scalb(margin, i))).best();
    }
    step.update(step.difference(better, predicted));
  }
}
