package io.tagstream.learning;

import io.tagstream.inference.Labellings;
import io.tagstream.weights.Weights;

/** An update rule. It keeps no state: all that it learns goes into the weights. */
public interface Learner {
  /** Moves the weights for one example. */
  void learn(TrainingStep step);

  /** Whether it can learn from {@code null} labels and {@code covers}. */
  default boolean takesPartialLabels() {
    return true;
  }

  /** Whether it can learn from numeric features below zero. */
  default boolean takesNegativeValues() {
    return true;
  }

  /** Whether it is defined only for labels that follow one another. */
  default boolean needsChain() {
    return false;
  }

  /**
   * Whether it learns to make each label probable, so that predictions must follow the marginals
   * and not the best path; with so many hidden states to a label.
   */
  default boolean predictsByMarginals(int hidden) {
    return false;
  }

  /** Whether a labelling's score is the plain sum of its stored weights. */
  default boolean isLinear() {
    return true;
  }

  /** What to score with, given the stored weights, how many rows they have and how many labels. */
  default Weights interpret(Weights stored, int rows, int labels) {
    return stored;
  }

  /** What to predict from, given the summed weights. */
  default Labellings interpret(Labellings summed) {
    return summed;
  }
}
