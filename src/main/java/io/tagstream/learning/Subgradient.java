package io.tagstream.learning;

/**
 * A subgradient step on the structured hinge loss (Ratliff, Bagnell and Zinkevich, 2007): away from
 * the labelling whose score plus cost is highest.
 */
record Subgradient(float margin) implements Learner {
  @Override
  public void learn(Lesson lesson) {
    lesson.move(lesson.difference(lesson.gold(), lesson.withCost(margin).best()));
  }
}
