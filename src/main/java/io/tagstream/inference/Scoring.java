package io.tagstream.inference;

import io.tagstream.features.Features;
import io.tagstream.kernels.Scratch;

/** Scores inputs with one state of the weights. Threads may share it. */
public interface Scoring {
  /** The scored labellings of an input of at least one item. */
  Labellings score(Features features, Scratch scratch);
}
