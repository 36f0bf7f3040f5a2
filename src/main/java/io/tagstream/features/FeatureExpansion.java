package io.tagstream.features;

/** Makes further features out of those that an input has. */
public interface FeatureExpansion {
  /** What it adds for given features must never change once models store it. */
  void addTo(Features features);
}
