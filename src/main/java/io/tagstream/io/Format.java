package io.tagstream.io;

/** How output records are written. */
public enum Format {
  JSON,
  /** Single-object encoding. */
  AVRO,
  /** The same on its way, and with a schema registry's framing on the output topics. */
  REGISTRY
}
