package io.tagstream.streams.common;

import org.apache.avro.Schema;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.jspecify.annotations.Nullable;

/**
 * A value and its destination: one of tagstream's topics, a user's topic, or with neither a
 * repartition topic.
 */
public record Output(@Nullable Topic topic, @Nullable String userTopic, byte @Nullable [] value) {

  public Output(@Nullable Topic topic, byte @Nullable [] value) {
    this(topic, null, value);
  }

  public static Output toUserTopic(String name, byte @Nullable [] value) {
    return new Output(null, name, value);
  }

  /** Writes each output that names a user's topic to that topic. */
  public static void writeToUserTopics(KStream<byte[], Output> stream, String step) {
    Serde<Output> values = Serdes.serdeFrom((name, output) -> output.value, Output::toUserTopic);
    stream
        .filter((key, output) -> output.userTopic != null, Named.as(step))
        .to(
            (key, output, record) -> output.userTopic,
            Produced.with(Serdes.ByteArray(), values).withName(step + "-sink"));
  }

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
