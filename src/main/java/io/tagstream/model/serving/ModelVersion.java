package io.tagstream.model.serving;

import java.util.List;

/**
 * One served version, which stays as it is while later ones arrive. Threads may share it.
 *
 * @param labels every label that an answer can have, with those of rules
 */
public record ModelVersion(long number, long examples, List<String> labels, Predictor predictor) {
  private static final int MIN_EXAMPLES = 30;

  /** A model of few examples, or of one label, is sure of whatever it says. */
  public boolean hasMeaningfulConfidence() {
    return examples >= MIN_EXAMPLES && labels.size() > 1;
  }
}
