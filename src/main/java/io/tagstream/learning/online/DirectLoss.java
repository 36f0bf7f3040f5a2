package io.tagstream.learning.online;

import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;

/**
 * Direct loss minimisation (McAllester, Hazan and Keshet, 2010): from the best guess toward a
 * nearby labelling that costs less. The search widens until it finds one, or it would stall.
 */
public record DirectLoss(float margin) implements Learner {
  private static final int MAX_WIDENINGS = 16;

  @Override
  public void learn(TrainingStep lesson) {
    int[] guess = lesson.labellings().best();
    TrainingStep correction = lesson.correcting(guess);
    int[] better = guess;
    boolean wrong = lesson.target().cost(guess) > 0;
    for (int i = 0;
        wrong && i < MAX_WIDENINGS && lesson.target().hasSameLabels(better, guess);
        i++) {
      better = lesson.hinted(correction.withCost(-Math.scalb(margin, i))).best();
    }
    lesson.move(lesson.difference(better, guess));
  }
}
