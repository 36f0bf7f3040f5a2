package io.tagstream.service.config;

import java.util.Locale;

/** The Kafka Streams applications. */
public enum Role {
  LEARNER,
  TAGGER,
  FEEDBACK,
  EVENTS;

  public String title() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The one that {@code --role} names for a process to run this. */
  Role processRole() {
    return this == LEARNER || this == FEEDBACK ? LEARNER : TAGGER;
  }
}
