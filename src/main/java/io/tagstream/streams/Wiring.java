package io.tagstream.streams;

import static java.util.Objects.requireNonNull;

import io.tagstream.io.Format;
import io.tagstream.model.ModelSettings;
import java.util.Map;
import java.util.function.Function;

/**
 * What the topologies need to know of their surroundings.
 *
 * @param maxBytes the largest record that each topic takes
 * @param learnerPartitions how many tasks share the models
 * @param maxModels how many models one of those tasks may own
 * @param settings the settings of a new model, by its name
 */
public record Wiring(
    Map<Topic, String> topics,
    Map<Topic, Integer> maxBytes,
    Format format,
    int learnerPartitions,
    int maxModels,
    Function<String, ModelSettings> settings) {

  String name(Topic topic) {
    return requireNonNull(topics.get(topic));
  }
}
