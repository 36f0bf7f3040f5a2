package io.tagstream.learning;

import io.tagstream.inference.Expectation;
import io.tagstream.inference.Influence;

/**
 * A CRF whose loss is the sum of each label's own negative log-probability. It aims at the most
 * right labels, and not at wholly right labellings.
 */
record PerLabelCrf(float margin) implements Learner {
  @Override
  public void learn(Lesson lesson) {
    Target target = lesson.target();
    Expectation pull =
        new Influence(lesson.hinted(lesson.withCost(margin)), target.states(), target::allows);
    lesson.move(lesson.difference(pull, Expectation.NOTHING));
  }

  @Override
  public boolean predictsByMarginals(int hidden) {
    return true;
  }
}
