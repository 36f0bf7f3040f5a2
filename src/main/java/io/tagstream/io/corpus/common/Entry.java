package io.tagstream.io.corpus.common;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import org.jspecify.annotations.Nullable;

/**
 * One sequence of a file. It is parsed when asked, possibly on another thread, so a bad one throws
 * its {@code Refusal} then and the rest of the file is still read. Such a refusal names no place.
 */
public interface Entry {
  /** The entry's first line, from 1, or the line at fault once it has been refused. */
  long line();

  /** The entry's text in the file, for the dead-letter topic; only its start if past a limit. */
  byte[] rawBytes();

  /** The entry with its labels. */
  Example example();

  /** The entry without its labels, whether or not it has any. */
  RequestRecord request();

  default @Nullable String id() {
    return null;
  }

  /** Whether the entry only asks to forget examples. It then has a record, and no example. */
  default boolean isForget() {
    return false;
  }

  /** The entry as it is written, if it is one of tagstream's own records. */
  default @Nullable ExampleRecord record() {
    return null;
  }

  /** The model that the entry names for itself. */
  default @Nullable String model() {
    return null;
  }
}
