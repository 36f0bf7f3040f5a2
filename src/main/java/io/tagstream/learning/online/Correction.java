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

  /** Each round beats one rival. */
  private static final int MAX_ROUNDS = 8;

  /** A small first move, which shows how fast the gap closes. */
  private static final float PROBE = 0.01f;

  /** Bounds what an example that its features cannot explain does to the weights. */
  private static final float MAX_MOVE = 5;

  private Correction() {}

  /**
   * Returns whether anything moved.
   *
   * @param served scores the example afresh, by the weights that the lesson moves
   */
  public static boolean make(Supplier<TrainingStep> served) {
    TrainingStep lesson = served.get();
    if (lesson.target().mistakes(lesson.guess()) == 0) {
      return false;
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
      int[] gold = lesson.gold();
      int[] rival = lesson.withCost(MARGIN / 2).best();
      if (lesson.target().mistakes(rival) == 0) {
        break;
      }
      double gap = gap(lesson, gold, rival);
      Gradient direction = lesson.difference(gold, rival);
      lesson.move(direction, PROBE);
      double closed = gap - gap(served.get(), gold, rival);
      if (closed > 0) {
        lesson.move(direction, (float) Math.min(PROBE * (gap / closed - 1), MAX_MOVE));
      }
      lesson = served.get();
    }
    return true;
  }

  private static double gap(TrainingStep lesson, int[] gold, int[] rival) {
    Labellings scores = lesson.labellings();
    return scores.score(rival) + MARGIN * lesson.target().cost(rival) - scores.score(gold);
  }
}
