package io.tagstream.streams.common;

import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;

/**
 * How records come in: as bytes, so that nothing about them can fail before a processor sees it.
 */
public final class RawInput {
  private RawInput() {}

  /** A data topic together with the commands topic. */
  public static KStream<byte[], byte[]> read(
      StreamsBuilder builder, TopologyContext wiring, Topic data) {
    return builder.stream(
        List.of(wiring.name(data), wiring.name(Topic.COMMANDS)), keepingTime(data.title()));
  }

  public static boolean isCommand(SourceRecord origin, TopologyContext wiring) {
    return origin.topic().equals(wiring.name(Topic.COMMANDS));
  }

  /** Kafka Streams would drop a record that has no timestamp. */
  public static Consumed<byte[], byte[]> keepingTime(String name) {
    return Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())
        .withTimestampExtractor(
            (record, before) ->
                record.timestamp() < 0 ? System.currentTimeMillis() : record.timestamp())
        .withName(name);
  }
}
