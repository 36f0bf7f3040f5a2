package io.tagstream.io;

/** How output records are written. */
public enum Format {
  JSON,
  AVRO
}
