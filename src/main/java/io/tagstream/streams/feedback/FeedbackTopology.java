package io.tagstream.streams.feedback;

import io.tagstream.avro.FeedbackRecord;
import io.tagstream.model.settings.Setting;
import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.RawInput;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.events.EventRouter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.Stores;

/**
 * Joins feedback to remembered requests, and picks predictions for review. It reads the tagger's
 * topics for itself, so that no reply waits for it.
 */
public final class FeedbackTopology {
  static final Setting RETENTION = Setting.duration("feedback-retention", "24h");
  static final Setting WAIT = Setting.duration("feedback-wait", "2m");
  public static final List<Setting> SETTINGS =
      List.of(RETENTION, WAIT, ReviewPicker.SHARE, ReviewPicker.BUDGET);

  static final String STORE = "remembered";
  private static final String APPLICATION = "feedback";
  private static final String HOP = "by-id";

  private FeedbackTopology() {}

  public static Topology of(TopologyContext wiring) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.ByteArray())
            .withLoggingEnabled(TopologyContext.CHANGELOG_CONFIG));
    KStream<byte[], Output> routed =
        builder.stream(
                Stream.of(Topic.REQUESTS, Topic.PREDICTIONS, Topic.FEEDBACK, Topic.REVIEW)
                    .map(wiring::name)
                    .toList(),
                RawInput.keepingTime("mentions"))
            .process(() -> new FeedbackRouter(wiring), Named.as("router"));
    Output.write(routed, "router", wiring, Topic.DEAD_LETTERS);
    int tasks = wiring.tasks(APPLICATION, HOP);
    KStream<byte[], Output> joined =
        Output.select(routed, null, "routed")
            .repartition(wiring.hop(APPLICATION, HOP).withStreamPartitioner(toAllIfKeyIsEmpty()))
            .process(() -> new FeedbackProcessor(wiring, tasks), Named.as("joiner"), STORE);
    Output.write(joined, "joiner", wiring, Topic.EXAMPLES, Topic.REVIEW, Topic.DEAD_LETTERS);
    return builder.build();
  }

  /** Refuses feedback that is in none of its forms. */
  public static void check(FeedbackRecord feedback) {
    if (feedback.getKey() == null) {
      new Feedback(feedback).name();
    } else {
      EventRouter.checkRange(feedback);
    }
  }

  private static StreamPartitioner<byte[], byte[]> toAllIfKeyIsEmpty() {
    return (topic, key, value, count) ->
        key.length == 0
            ? Optional.of(IntStream.range(0, count).boxed().collect(Collectors.toSet()))
            : Optional.empty();
  }
}
