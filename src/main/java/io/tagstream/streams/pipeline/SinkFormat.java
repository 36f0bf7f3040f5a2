package io.tagstream.streams.pipeline;

import io.tagstream.io.Format;
import io.tagstream.io.SchemaRegistry;

/**
 * How a pipeline's records are encoded.
 *
 * @param maxBytes the largest record that the sink and the doubtful topic take
 */
public record SinkFormat(Format format, SchemaRegistry registry, int maxBytes) {}
