/**
 * Tags a user's own topic, or turns it into training examples. Each pipeline is a Kafka Streams
 * application of its own.
 *
 * <p>A new pipeline output is a constant of {@link
 * io.tagstream.streams.pipeline.PipelineSpec.Writes} and a case in {@code RecordTransformer}, which
 * does not compile without it. Say which settings apply to it in {@code PipelineDefinition}, and
 * add an example to {@code topology/pipelines.yaml}.
 */
@NullMarked
package io.tagstream.streams.pipeline;

import org.jspecify.annotations.NullMarked;
