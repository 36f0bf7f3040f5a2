package io.tagstream.streams.common;

import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;

/** Consumes records as bytes, so that no bad record can fail before a processor sees it. */
public final class RawInput {
  private RawInput() {}

  /** A data topic together with the commands topic. */
  public static KStream<byte[], byte[]> read(
      StreamsBuilder builder, TopologyContext topology, Topic data) {
    return builder.stream(
        List.of(topology.topicName(data), topology.topicName(Topic.COMMANDS)),
        consumed(data.title()));
  }

  public static boolean isCommand(SourceRecord source, TopologyContext topology) {
    return source.topic().equals(topology.topicName(Topic.COMMANDS));
  }

  /** Gives a record without a timestamp the current time, as Kafka Streams would drop it. */
  public static Consumed<byte[], byte[]> consumed(String name) {
    return Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())
        .withTimestampExtractor(
            (record, before) ->
                record.timestamp() < 0 ? System.currentTimeMillis() : record.timestamp())
        .withName(name);
  }
}
