package io.tagstream.learning;

/** The structured perceptron (Collins, 2002): toward the gold labels, away from the best guess. */
final class Perceptron implements Learner {
  @Override
  public void learn(Lesson lesson) {
    lesson.move(lesson.difference(lesson.gold(), lesson.labellings().best()));
  }
}
