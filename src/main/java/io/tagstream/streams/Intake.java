package io.tagstream.streams;

import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;

/**
 * How records come in: as bytes, so that nothing about them can fail before a processor sees it.
 */
final class Intake {
  private Intake() {}

  /** A data topic together with the commands topic. */
  static KStream<byte[], byte[]> read(StreamsBuilder builder, Wiring wiring, Topic data) {
    return builder.stream(
        List.of(wiring.name(data), wiring.name(Topic.COMMANDS)), keepingTime(data.title()));
  }

  static boolean isCommand(Origin origin, Wiring wiring) {
    return origin.topic().equals(wiring.name(Topic.COMMANDS));
  }

  /** Kafka Streams would drop a record that has no timestamp. */
  static Consumed<byte[], byte[]> keepingTime(String name) {
    return Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())
        .withTimestampExtractor(
            (record, before) ->
                record.timestamp() < 0 ? System.currentTimeMillis() : record.timestamp())
        .withName(name);
  }
}
