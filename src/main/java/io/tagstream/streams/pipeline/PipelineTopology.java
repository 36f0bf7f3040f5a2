package io.tagstream.streams.pipeline;

import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.RawInput;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.tagger.ServedModels;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;

/** Tags a user's own topic, or makes examples of it. */
public final class PipelineTopology {
  private PipelineTopology() {}

  /** Builds the topology for a sink whose records may have up to {@code sinkBytes}. */
  public static Topology of(
      PipelineSpec spec, int sinkBytes, TopologyContext topology, ServedModels models) {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<byte[], Output> outputs =
        builder.stream(spec.source(), RawInput.consumed("source"))
            .process(
                () -> new PipelineProcessor(spec, sinkBytes, topology, models),
                Named.as("pipeline"));
    Output.select(outputs, null, "results")
        .to(spec.sink(), Produced.with(Serdes.ByteArray(), Serdes.ByteArray()).withName("sink"));
    Output.write(outputs, "pipeline", topology, Topic.DEAD_LETTERS);
    if (spec.reviews()) {
      Output.write(outputs, "pipeline", topology, Topic.REVIEW);
    }
    return builder.build();
  }
}
