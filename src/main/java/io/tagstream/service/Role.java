package io.tagstream.service;

import java.util.Locale;

/** The two Kafka Streams applications. */
enum Role {
  LEARNER,
  TAGGER;

  String title() {
    return name().toLowerCase(Locale.ROOT);
  }
}
