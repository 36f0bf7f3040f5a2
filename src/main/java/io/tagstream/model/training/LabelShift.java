package io.tagstream.model.training;

import io.tagstream.data.Example;
import io.tagstream.data.Labels;
import io.tagstream.data.Refusal;
import java.util.List;

/**
 * From the example numbered {@code since}, the feed has called {@code rival} what the model calls
 * {@code type}; and if {@code mutual}, the other way round too.
 */
record LabelShift(String type, String rival, boolean mutual, long since) {
  /** The labels, in which two types that changed places have changed names. */
  Labels renamed(Labels labels) {
    return mutual
        ? new Labels(labels.names().stream().map(label -> renamed(label, labels)).toList())
        : labels;
  }

  private String renamed(String label, Labels labels) {
    String own = typeOf(label, labels);
    String prefix = label.substring(0, label.length() - own.length());
    return own.equals(type) ? prefix + rival : own.equals(rival) ? prefix + type : label;
  }

  /**
   * Whether a kept example would teach what is no longer so. Renaming mends the older ones, as they
   * hold labels by number, and spoils the newer.
   */
  boolean outdates(Example example, long number, Labels labels) {
    if (!mutual) {
      return number < since && has(example, type, labels);
    }
    List<String> covers = example.covers();
    return (covers != null && covers.contains(type) != covers.contains(rival))
        || (number >= since && (has(example, type, labels) || has(example, rival, labels)));
  }

  private static boolean has(Example example, String type, Labels labels) {
    return example.labels().stream()
        .anyMatch(label -> label != null && typeOf(label, labels).equals(type));
  }

  /** A label's span type, or the label itself where it has none. */
  static String typeOf(String label, Labels labels) {
    String type = labels.tag(labels.number(label)).type();
    return type.isEmpty() ? label : type;
  }

  String describe() {
    return Refusal.quote(type)
        + (mutual
            ? " and " + Refusal.quote(rival) + " have changed places"
            : " is now " + Refusal.quote(rival));
  }
}
