package io.tagstream.streams.learner;

/**
 * The kinds of numbered entries that a model has in the store. Their names are part of the keys.
 */
enum EntryKind {
  JOURNAL,
  SNAPSHOT,
  VERSION,
  GENERATION,
  /** The parts that are uploaded ahead of a command. */
  STAGED
}
