package io.tagstream.streams.pipeline;

import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.RawInput;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;

/** Tags a user's own topic, or makes examples of it. */
public final class PipelineTopology {
  private PipelineTopology() {}

  /**
   * Builds the topology for a sink and a doubtful topic whose records may have up to {@code
   * sinkBytes}.
   */
  public static Topology of(Pipeline pipeline, int sinkBytes, TopologyContext topology) {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<byte[], Output> outputs =
        builder.stream(pipeline.spec().source(), RawInput.consumed("source"))
            .process(
                () -> new PipelineProcessor(pipeline, sinkBytes, topology), Named.as("pipeline"));
    Output.writeToUserTopics(outputs, "results");
    Output.write(outputs, "pipeline", topology, Topic.DEAD_LETTERS);
    if (pipeline.spec().reviews()) {
      Output.write(outputs, "pipeline", topology, Topic.REVIEW);
    }
    return builder.build();
  }
}
