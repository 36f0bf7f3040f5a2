package io.tagstream.data;

/** How much of a model to write out. */
public enum WriteScope {
  /** All that further learning needs. */
  LEARNER,
  /** All that predicting needs. */
  SERVING,
  /** What predicting needs, where it has changed since it was last published. */
  CHANGES
}
