package io.tagstream.streams;


import io.tagstream.model.Setting;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;

/** Tags endless sequences, an item a record. */
public final class EventTopology {
  public static final List<Setting> SETTINGS = List.of();

  private EventTopology() {}

  public static Topology of(Wiring wiring, ServedModels models) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(
        wiring.name(Topic.EVENTS), Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()));
    return builder.build();
  }
}
