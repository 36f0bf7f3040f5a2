package io.tagstream.learning.online;

import io.tagstream.inference.Labellings;
import io.tagstream.learning.Gradient;
import io.tagstream.learning.TrainingStep;
import java.util.function.Supplier;

/**
 * Moves the served weights just far enough that they label one example as it is labelled, as
 * passive-aggressive learning does. An ordinary step is too small for that, and reaches the average
 * only over many more.
 */
public final class Correction {
  /** How far the given labels are to lead, for each unit of a rival's cost. */
  private static final float MARGIN = 1;

  /** Each round moves the gold labelling above one rival. */
  private static final int MAX_ROUNDS = 8;

  /** A small first move, which shows how fast the gap closes. */
  private static final float TRIAL_STEP = 0.01f;

  /** Bounds what an example that its features cannot explain does to the weights. */
  private static final float MAX_STEP = 5;

  private Correction() {}

  /**
   * Returns whether the example was mislabelled before.
   *
   * @param served scores the example afresh, by the weights that its step updates
   */
  public static boolean apply(Supplier<TrainingStep> served) {
    TrainingStep step = served.get();
    if (step.target().mistakes(step.predicted()) == 0) {
      return false;
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
      int[] gold = step.gold();
      int[] rival = step.costAugmented(MARGIN / 2).best();
      if (step.target().mistakes(rival) == 0) {
        break;
      }
      double gap = gap(step, gold, rival);
      Gradient direction = step.difference(gold, rival);
      step.update(direction, TRIAL_STEP);
      double closed = gap - gap(served.get(), gold, rival);
      if (closed > 0) {
        step.update(direction, (float) Math.min(TRIAL_STEP * (gap / closed - 1), MAX_STEP));
      }
      step = served.get();
    }
    return true;
  }

  private static double gap(TrainingStep step, int[] gold, int[] rival) {
    Labellings scores = step.labellings();
    return scores.score(rival) + MARGIN * step.target().cost(rival) - scores.score(gold);
  }
}
