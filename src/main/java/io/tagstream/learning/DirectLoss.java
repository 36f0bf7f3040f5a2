package io.tagstream.learning;

/**
 * Direct loss minimisation (McAllester, Hazan and Keshet, 2010): from the best guess toward a
 * nearby labelling that costs less. Mistakes far out of reach, often label noise, are left alone.
 */
record DirectLoss(float margin) implements Learner {
  @Override
  public void learn(Lesson lesson) {
    lesson.move(lesson.difference(lesson.withCost(-margin).best(), lesson.labellings().best()));
  }
}
