package io.tagstream.learning.online;

import io.tagstream.learning.Learner;
import io.tagstream.learning.TrainingStep;

/** The structured perceptron (Collins, 2002): toward the gold labels, away from the best guess. */
public final class Perceptron implements Learner {
  @Override
  public void learn(TrainingStep lesson) {
    int[] guess = lesson.labellings().best();
    lesson.move(lesson.difference(lesson.correcting(guess).gold(), guess));
  }
}
