package io.tagstream.learning.online;

import io.tagstream.inference.Expectation;
import io.tagstream.learning.Learner;
import io.tagstream.learning.Target;
import io.tagstream.learning.TrainingStep;

/**
 * A CRF whose loss is the sum of each label's own negative log-probability. It aims at the most
 * right labels, and not at wholly right labellings.
 */
public record PerLabelCrf(float margin) implements Learner {
  @Override
  public void learn(TrainingStep step) {
    Target target = step.target();
    Expectation gradient =
        new PerLabelGradient(
            step.withSymmetryBroken(step.costAugmented(margin)), target.states(), target::allows);
    step.update(step.difference(gradient, Expectation.NOTHING));
  }
}
