package io.tagstream.streams.common;

import org.apache.avro.Schema;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.jspecify.annotations.Nullable;

/** A value and the topic that it is bound for; none while it is still on its way to a model. */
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
      KStream<byte[], Output> stream, String processor, TopologyContext wiring, Topic... topics) {
    for (Topic topic : topics) {
      String name = processor + "-" + topic.title();
      select(stream, topic, name)
          .to(
              wiring.name(topic),
              Produced.with(Serdes.ByteArray(), values(topic, wiring)).withName(name + "-sink"));
    }
  }

  private static Serde<byte[]> values(Topic topic, TopologyContext wiring) {
    Schema schema = topic.outputSchema();
    return schema == null
        ? Serdes.ByteArray()
        : Serdes.serdeFrom(
            (name, value) -> wiring.framed(name, schema, value), (name, value) -> value);
  }
}
