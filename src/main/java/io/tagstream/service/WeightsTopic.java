package io.tagstream.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.data.Refusal;
import io.tagstream.io.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.KafkaStreams;

/** The weights topic as this process found it. One that is made anew shares only its name. */
final class WeightsTopic {
  private final Cluster cluster;
  private final String name;
  private final Uuid id;
  private int misses;

  WeightsTopic(Cluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
    this.id = cluster.describe(name).topicId();
  }

  /** Drops a tagger's local state if that was read from another topic, as noted in a file. */
  void claim(Path note, KafkaStreams tagger) throws IOException {
    if (!Files.exists(note) || !Files.readString(note).equals(id.toString())) {
      tagger.cleanUp();
      AtomicFile.write(note, out -> out.write(id.toString().getBytes(UTF_8)));
    }
  }

  /** Refuses to go on without the topic. One miss may be a broker that is still starting. */
  void check() {
    try {
      misses = cluster.find(name).filter(topic -> topic.topicId().equals(id)).isPresent() ? 0 : misses + 1;
    } catch (KafkaException unreachable) {
      return;
    }
    if (misses > 1) {
      throw new Refusal("topic " + name + " has been deleted; start the learners and taggers again, and the models are published anew");
    }
  }
}
