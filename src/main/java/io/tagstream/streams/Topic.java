package io.tagstream.streams;

import java.util.Locale;

/** The topics that tagstream reads and writes. */
public enum Topic {
  EXAMPLES,
  REQUESTS,
  PREDICTIONS,
  DEAD_LETTERS,
  METRICS,
  FEEDBACK,
  REVIEW,
  EVENTS,
  TAGGED_EVENTS,
  WEIGHTS,
  COMMANDS,
  REPLIES;

  /** What follows the prefix in the default name, and {@code topics.} in the setting. */
  public String title() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
