package io.tagstream.learning.online;

import io.tagstream.inference.Labellings;
import io.tagstream.learning.Gradient;
import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;

/**
 * PA-I (Crammer and others, 2006): the shortest move that gives the gold labels their margin over
 * the worst offender, capped by the step size times the example's weight.
 */
public record PassiveAggressive(float margin, float step) implements Learner {
  @Override
  public void learn(TrainingStep lesson) {
    int[] gold = lesson.gold();
    int[] rival = lesson.withCost(margin).best();
    Labellings scores = lesson.labellings();
    double loss = scores.score(rival) + margin * lesson.target().cost(rival) - scores.score(gold);
    Gradient direction = lesson.difference(gold, rival);
    double length = direction.squaredLength();
    if (loss > 0 && length > 0) {
      // The optimiser multiplies by the step size again.
      lesson.move(direction, (float) Math.min(lesson.target().weight(), loss / length / step));
    }
  }
}
