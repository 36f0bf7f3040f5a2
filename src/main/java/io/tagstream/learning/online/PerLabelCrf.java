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
  public void learn(TrainingStep lesson) {
    Target target = lesson.target();
    Expectation pull =
        new PerLabelGradient(
            lesson.hinted(lesson.withCost(margin)), target.states(), target::allows);
    lesson.move(lesson.difference(pull, Expectation.NOTHING));
  }

  @Override
  public boolean predictsByMarginals(int hidden) {
    return true;
  }
}
