package io.tagstream.learning;

/** The structured perceptron (Collins, 2002): toward the gold labels, away from the best guess. */
final class Perceptron implements Learner {
  @Override
  public void learn(Lesson lesson) {
    int[] guess = lesson.labellings().best();
    lesson.move(lesson.difference(lesson.correcting(guess).gold(), guess));
  }
}
