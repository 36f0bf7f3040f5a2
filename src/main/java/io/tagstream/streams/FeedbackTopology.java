package io.tagstream.streams;


import io.tagstream.model.Setting;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;

/** Joins feedback to remembered requests, and picks predictions for review. */
public final class FeedbackTopology {
  public static final List<Setting> SETTINGS = List.of();

  private FeedbackTopology() {}

  public static Topology of(Wiring wiring) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(
        wiring.name(Topic.FEEDBACK), Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()));
    return builder.build();
  }
}
