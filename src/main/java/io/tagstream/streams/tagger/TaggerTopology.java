package io.tagstream.streams.tagger;

import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.RawInput;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.WallclockTimestampExtractor;
import org.apache.kafka.streams.state.Stores;

/**
 * Answers requests. It is a separate application from the learner, so replies never wait for
 * learning.
 */
public final class TaggerTopology {
  private TaggerTopology() {}

  public static Topology build(TopologyContext topology, ServedModels models) {
    StreamsBuilder builder = new StreamsBuilder();
    addWeightsStore(builder, topology.topicName(Topic.WEIGHTS), models);
    KStream<byte[], Output> answered =
        RawInput.read(builder, topology, Topic.REQUESTS)
            .process(() -> new TaggerProcessor(topology, models), Named.as("tagger"));
    Output.write(
        answered, "tagger", topology, Topic.PREDICTIONS, Topic.REPLIES, Topic.DEAD_LETTERS);
    return builder.build();
  }

  /** Adds the global store that keeps the models up to date from the weights topic. */
  public static void addWeightsStore(StreamsBuilder builder, String weights, ServedModels models) {
    builder.addGlobalStore(
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(WeightsProcessor.STORE),
            Serdes.String(),
            Serdes.ByteArray()),
        weights,
        Consumed.with(Serdes.String(), Serdes.ByteArray())
            .withTimestampExtractor(new WallclockTimestampExtractor())
            .withName("tagstream-weights"),
        () -> new WeightsProcessor(models));
  }
}
