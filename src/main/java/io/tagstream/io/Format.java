package io.tagstream.io;

/** How output records are written. */
public enum Format {
  JSON,
  /** Single-object encoding. */
  AVRO,
  /** Single-object encoding inside a topology, and a schema registry's framing on output topics. */
  REGISTRY
}
