package io.tagstream.learning.online;

import io.tagstream.inference.Labellings;
import io.tagstream.learning.Gradient;
import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;

/**
 * PA-I (Crammer and others, 2006): the smallest update that gives the gold labels their margin over
 * the most violating labelling, capped by the step size times the example's weight.
 */
public record PassiveAggressive(float margin, float stepSize) implements Learner {
  @Override
  public void learn(TrainingStep step) {
    int[] gold = step.gold();
    int[] rival = step.costAugmented(margin).best();
    Labellings scores = step.labellings();
    double loss = scores.score(rival) + margin * step.target().cost(rival) - scores.score(gold);
    Gradient direction = step.difference(gold, rival);
    double length = direction.squaredLength();
    if (loss > 0 && length > 0) {
      // The optimiser multiplies by the step size again.
      step.update(direction, (float) Math.min(step.target().weight(), loss / length / stepSize));
    }
  }
}
