package io.tagstream.streams;

import io.tagstream.model.settings.Setting;
import io.tagstream.model.training.ValidationGate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.WallclockTimestampExtractor;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * The learner and the tagger. They are separate applications, so that replies never wait for
 * learning.
 */
public final class Topologies {
  static final Setting MAX_MODELS = Setting.integer("max-models", 2_000, 1, 1_000_000);
  public static final List<Setting> SETTINGS =
      List.of(MAX_MODELS, History.RETENTION, History.MEGABYTES);

  /** Compaction must come round for dropped text to be gone. */
  public static final Map<String, String> CHANGELOG =
      Map.of(
          "segment.bytes",
          Integer.toString(64 << 20),
          "max.compaction.lag.ms",
          Long.toString(Duration.ofHours(1).toMillis()));

  private Topologies() {}

  /**
   * The learner.
   *
   * @param gates each model's quality gate, if it has one
   * @param workers where the models learn
   */
  public static Topology learner(
      Wiring wiring, Function<String, @Nullable ValidationGate> gates, Executor workers) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(ModelStore.NAME),
                Serdes.String(),
                Serdes.ByteArray())
            .withLoggingEnabled(CHANGELOG));
    KStream<byte[], Output> routed =
        Intake.read(builder, wiring, Topic.EXAMPLES)
            .process(() -> new Router(wiring), Named.as("router"));
    Output.write(routed, "router", wiring, Topic.DEAD_LETTERS);
    KStream<byte[], Output> learned =
        Output.select(routed, null, "routed")
            .repartition(wiring.hop("learner", "by-model"))
            .process(
                () -> new LearnerProcessor(wiring, gates, workers),
                Named.as("learner"),
                ModelStore.NAME);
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

  public static Topology tagger(Wiring wiring, ServedModels models) {
    StreamsBuilder builder = new StreamsBuilder();
    follow(builder, wiring.name(Topic.WEIGHTS), models);
    KStream<byte[], Output> answered =
        Intake.read(builder, wiring, Topic.REQUESTS)
            .process(() -> new TaggerProcessor(wiring, models), Named.as("tagger"));
    Output.write(answered, "tagger", wiring, Topic.PREDICTIONS, Topic.REPLIES, Topic.DEAD_LETTERS);
    return builder.build();
  }

  /** Has an application keep models up to date from the weights topic. */
  public static void follow(StreamsBuilder builder, String weights, ServedModels models) {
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
