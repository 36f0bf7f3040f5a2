package io.tagstream.streams;

import java.util.List;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.WallclockTimestampExtractor;
import org.apache.kafka.streams.processor.api.ProcessorContext;

/**
 * How records come in: as bytes, so that nothing about them can fail before a processor sees it.
 */
final class Intake {
  private Intake() {}

  /** A data topic together with the commands topic. */
  static KStream<byte[], byte[]> read(StreamsBuilder builder, Wiring wiring, Topic data) {
    return builder.stream(
        List.of(wiring.name(data), wiring.name(Topic.COMMANDS)),
        Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())
            .withTimestampExtractor(new WallclockTimestampExtractor())
            .withName(data.title()));
  }

  static boolean isCommand(Origin origin, Wiring wiring) {
    return origin.topic().equals(wiring.name(Topic.COMMANDS));
  }

  /** Counts null values, as the Kafka Streams metric {@code tombstones-total}. */
  static Sensor tombstones(ProcessorContext<?, ?> context, Topic topic) {
    return context
        .metrics()
        .addRateTotalSensor("tagstream", topic.title(), "tombstones", Sensor.RecordingLevel.INFO);
  }
}
