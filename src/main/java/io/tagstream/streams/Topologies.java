package io.tagstream.streams;

import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.WallclockTimestampExtractor;
import org.apache.kafka.streams.state.Stores;

/**
 * The learner and the tagger. They are separate applications, so that replies never wait for
 * learning.
 */
public final class Topologies {
  /**
   * Follows the learner's application id in the name of the topic that spreads models over tasks.
   */
  public static final String REPARTITION_SUFFIX = "-by-model-repartition";

  private Topologies() {}

  public static Topology learner(Wiring wiring) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(ModelStore.NAME),
                Serdes.String(),
                Serdes.ByteArray())
            .withLoggingEnabled(Map.of("segment.bytes", Integer.toString(64 << 20))));
    KStream<byte[], Output> routed =
        Intake.read(builder, wiring, Topic.EXAMPLES)
            .process(() -> new Router(wiring), Named.as("router"));
    Output.write(routed, "router", wiring, Topic.DEAD_LETTERS);
    KStream<byte[], Output> learned =
        Output.select(routed, null, "routed")
            .repartition(
                Repartitioned.with(Serdes.ByteArray(), Serdes.ByteArray())
                    .withName("by-model")
                    .withNumberOfPartitions(wiring.learnerPartitions()))
            .process(() -> new LearnerProcessor(wiring), Named.as("learner"), ModelStore.NAME);
    Output.write(
        learned,
        "learner",
        wiring,
        Topic.WEIGHTS,
        Topic.METRICS,
        Topic.REPLIES,
        Topic.DEAD_LETTERS);
    return builder.build();
  }

  public static Topology tagger(Wiring wiring) {
    ServedModels models = new ServedModels();
    StreamsBuilder builder = new StreamsBuilder();
    builder.addGlobalStore(
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(WeightsProcessor.STORE),
            Serdes.String(),
            Serdes.ByteArray()),
        wiring.name(Topic.WEIGHTS),
        Consumed.with(Serdes.String(), Serdes.ByteArray())
            .withTimestampExtractor(new WallclockTimestampExtractor())
            .withName("weights"),
        () -> new WeightsProcessor(models));
    KStream<byte[], Output> answered =
        Intake.read(builder, wiring, Topic.REQUESTS)
            .process(() -> new TaggerProcessor(wiring, models), Named.as("tagger"));
    Output.write(answered, "tagger", wiring, Topic.PREDICTIONS, Topic.REPLIES, Topic.DEAD_LETTERS);
    return builder.build();
  }
}
