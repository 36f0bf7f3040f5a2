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

  /** The value of {@code --role} under which a process runs this application. */
  Role processRole() {
    return this == LEARNER || this == FEEDBACK ? LEARNER : TAGGER;
  }
}
