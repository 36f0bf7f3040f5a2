package io.tagstream.inference;

import io.tagstream.features.Features;
import io.tagstream.math.Scratch;

/** Scores inputs with one state of the weights. Threads may share it. */
public interface Scorer {
  /** The scored labellings of an input of at least one item. */
  Labellings score(Features features, Scratch scratch);
}
