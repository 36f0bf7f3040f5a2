/**
 * tagstream as a library: {@link io.tagstream.Trainer} learns in process, {@link
 * io.tagstream.SequenceTagger} tags, and {@link io.tagstream.LiveModels} brings a running service's
 * models into your own Kafka Streams topology.
 *
 * <p>These three, and the records in {@code io.tagstream.avro} with their getters, setters and
 * builders, are the public API. Every other package is internal: a type there is public only so
 * that the packages above it can use it.
 */
@NullMarked
package io.tagstream;

import org.jspecify.annotations.NullMarked;
