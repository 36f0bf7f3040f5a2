package io.tagstream.streams.teacher;

import java.net.URI;
import java.time.Duration;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A language model that teaches a model.
 *
 * @param topic where its questions meet
 * @param keyVariable the environment variable with the API key, or empty
 * @param labels each label's description
 * @param classifies whether a text gets one label, and no spans
 * @param responseFormat json_schema, json_object or none
 */
public record TeacherSpec(
    String name,
    String model,
    String topic,
    URI url,
    String llm,
    String keyVariable,
    SortedMap<String, String> labels,
    String guidance,
    boolean classifies,
    double below,
    double audit,
    long callsPerHour,
    int concurrency,
    Duration timeout,
    String responseFormat) {

  /** What follows the prefix in the id of a teacher's application, and in the name of its topic. */
  public static String applicationName(String teacher) {
    return "teacher." + teacher;
  }

  /** The label that an answer means, in whichever letter case; null if it is none of these. */
  @Nullable String knownLabel(String given) {
    String label = given.strip();
    return labels.containsKey(label)
        ? label
        : labels.keySet().stream().filter(label::equalsIgnoreCase).findFirst().orElse(null);
  }
}
