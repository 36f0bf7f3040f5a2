package io.tagstream.streams.common;

import org.apache.avro.Schema;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.jspecify.annotations.Nullable;

/**
 * A value and its destination topic, which is null for a record on its way to a repartition topic.
 */
public record Output(@Nullable Topic topic, byte @Nullable [] value) {

  /** The values bound for one topic. */
  public static KStream<byte[], byte[]> select(
      KStream<byte[], Output> stream, @Nullable Topic topic, String name) {
    return stream
        .filter((key, output) -> output.topic == topic, Named.as(name))
        .mapValues(Output::value, Named.as(name + "-value"));
  }

  /** Writes a processor's outputs to these topics. */
  public static void write(
      KStream<byte[], Output> stream, String processor, TopologyContext topology, Topic... topics) {
    for (Topic topic : topics) {
      String name = processor + "-" + topic.title();
      select(stream, topic, name)
          .to(
              topology.topicName(topic),
              Produced.with(Serdes.ByteArray(), values(topic, topology)).withName(name + "-sink"));
    }
  }

  private static Serde<byte[]> values(Topic topic, TopologyContext topology) {
    Schema schema = topic.outputSchema();
    return schema == null
        ? Serdes.ByteArray()
        : Serdes.serdeFrom(
            (name, value) -> topology.frame(name, schema, value), (name, value) -> value);
  }
}
