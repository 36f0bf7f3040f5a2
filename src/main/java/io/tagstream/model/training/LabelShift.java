package io.tagstream.model.training;

import io.tagstream.data.Example;
import io.tagstream.data.Labels;
import io.tagstream.data.Refusal;
import java.util.List;

/**
 * A change in what the training labels mean: from the example numbered {@code since}, what the
 * model calls {@code type} is labelled {@code replacement}; and if {@code swapped}, the other way
 * round too.
 */
record LabelShift(String type, String replacement, boolean swapped, long since) {
  /** The labels, in which two types that changed places have changed names. */
  Labels renamed(Labels labels) {
    return swapped
        ? new Labels(labels.names().stream().map(label -> renamed(label, labels)).toList())
        : labels;
  }

  private String renamed(String label, Labels labels) {
    String own = typeOf(label, labels);
    String prefix = label.substring(0, label.length() - own.length());
    return own.equals(type)
        ? prefix + replacement
        : own.equals(replacement) ? prefix + type : label;
  }

  /**
   * Whether an example in the reservoir contradicts the new labelling. Examples hold labels by
   * number, so swapping two names puts the older ones right and makes the newer ones wrong.
   */
  boolean invalidates(Example example, long number, Labels labels) {
    if (!swapped) {
      return number < since && has(example, type, labels);
    }
    List<String> covers = example.covers();
    return (covers != null && covers.contains(type) != covers.contains(replacement))
        || (number >= since && (has(example, type, labels) || has(example, replacement, labels)));
  }

  private static boolean has(Example example, String type, Labels labels) {
    return example.labels().stream()
        .anyMatch(label -> label != null && typeOf(label, labels).equals(type));
  }

  /** A label's span type, or the label itself where it has none. */
  static String typeOf(String label, Labels labels) {
    String type = labels.spanLabel(labels.number(label)).type();
    return type.isEmpty() ? label : type;
  }

  String describe() {
    return Refusal.quote(type)
        + (swapped
            ? " and " + Refusal.quote(replacement) + " have changed places"
            : " is now " + Refusal.quote(replacement));
  }
}
