package io.tagstream.features;

/** A source of features. What it gives for an input must never change once models store it. */
interface FeatureSet {
  /** Adds the features of an input that has at least one item. */
  void addTo(Features features, TokenColumns columns);
}
