package io.tagstream.io.corpus;

import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import org.jspecify.annotations.Nullable;

/**
 * One sequence of a file. It is parsed when asked, possibly on another thread, so a bad one throws
 * its {@code Refusal} then and the rest of the file is still read. Such a refusal names no place.
 */
public interface Entry {
  /** The line to blame for this entry, from 1. */
  long line();

  /** The entry as the file has it, for the dead-letter topic. */
  byte[] source();

  /** The entry with its labels. */
  Example example();

  /** The entry without its labels, whether or not it has any. */
  RequestRecord request();

  default @Nullable String id() {
    return null;
  }

  /** The model that the entry names for itself. */
  default @Nullable String model() {
    return null;
  }
}
