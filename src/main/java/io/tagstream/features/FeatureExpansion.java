package io.tagstream.features;

/** Derives further features from those that an input already has. */
public interface FeatureExpansion {
  /** What it adds for given features must never change once models store it. */
  void addTo(Features features);
}
