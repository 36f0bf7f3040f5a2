package io.tagstream.streams.teacher;

import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.RawInput;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.state.Stores;

/** Teaches a model with a language model's answers. */
public final class TeacherTopology {
  public static final String STORE = TeacherStore.NAME;

  private TeacherTopology() {}

  public static Topology of(Teacher teacher, TopologyContext topology) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.ByteArray())
            .withLoggingEnabled(TopologyContext.CHANGELOG_CONFIG));

    // The task with the store comes first, so that its id does not depend on the pipelines.
    KStream<byte[], Output> taught =
        builder.stream(teacher.spec().topic(), RawInput.consumed("questions"))
            .process(() -> new TeacherProcessor(teacher, topology), Named.as("teacher"), STORE);
    Output.write(taught, "teacher", topology, Topic.EXAMPLES, Topic.DEAD_LETTERS);
    Output.writeToUserTopics(taught, "results");

    List<String> traffic =
        Stream.concat(
                Stream.of(Topic.REQUESTS, Topic.EXAMPLES).map(topology::topicName),
                teacher.pipelines().stream().map(pipeline -> pipeline.spec().source()))
            .distinct()
            .toList();
    Output.writeToUserTopics(
        builder.stream(traffic, RawInput.consumed("traffic"))
            .process(() -> new TrafficReader(teacher, topology), Named.as("reader")),
        "unsure");
    return builder.build();
  }
}
