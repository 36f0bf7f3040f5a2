package io.tagstream.learning.online;

import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;

/**
 * A gradient step on a conditional random field's log loss. With a margin it is softmax-margin
 * (Gimpel and Smith, 2010): costly labellings are made to look more probable while training.
 */
public record Crf(float margin) implements Learner {
  @Override
  public void learn(TrainingStep step) {
    step.update(step.difference(step.expectedGold(), step.costAugmented(margin).posterior()));
  }
}
