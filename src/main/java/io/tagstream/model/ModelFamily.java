package io.tagstream.model;

import io.tagstream.inference.Labellings;
import io.tagstream.inference.chain.Chain;
import io.tagstream.inference.chain.HmmWeights;
import io.tagstream.inference.chain.LocalSoftmax;
import io.tagstream.model.settings.Algorithm;
import io.tagstream.weights.StoredWeights;
import io.tagstream.weights.Weights;

/** How a model's stored weights become the scores of labellings. */
public enum ModelFamily {
  /** A labelling's score is the sum of its weights. */
  LINEAR,
  /** Each label's score is normalised given the label before it. */
  MEMM,
  /** The stored weights are counts. */
  HMM;

  static ModelFamily of(Algorithm algorithm) {
    return switch (algorithm) {
      case MEMM -> MEMM;
      case HMM -> HMM;
      default -> LINEAR;
    };
  }

  /** The weights to score with. */
  public Weights scoringWeights(StoredWeights stored, int labels) {
    return this == HMM ? new HmmWeights(stored, stored.size(), labels) : stored;
  }

  /** The scores to predict from, given the sums of the weights. */
  public Labellings normalise(Labellings summed) {
    return this == MEMM ? new LocalSoftmax((Chain) summed).normalised() : summed;
  }
}
