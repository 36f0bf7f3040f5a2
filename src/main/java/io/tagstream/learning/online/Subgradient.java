package io.tagstream.learning.online;

import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;

/**
 * A subgradient step on the structured hinge loss (Ratliff, Bagnell and Zinkevich, 2007): away from
 * the labelling whose score plus cost is highest.
 */
public record Subgradient(float margin) implements Learner {
  @Override
  public void learn(TrainingStep step) {
    step.update(step.difference(step.gold(), step.costAugmented(margin).best()));
  }
}
