package io.tagstream.streams.pipeline;

/** Why a record goes to the doubtful topic, and the text that a person should look at. */
record Doubt(String reason, TaggedText text) {}
