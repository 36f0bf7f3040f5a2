package io.tagstream.streams.events;

import static io.tagstream.streams.Samples.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.TaggedEventRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.io.Events;
import io.tagstream.io.Format;
import io.tagstream.io.Records;
import io.tagstream.model.Models;
import io.tagstream.model.serving.Replica;
import io.tagstream.model.training.Model;
import io.tagstream.streams.Application;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.learner.LearnerAndTagger;
import io.tagstream.streams.tagger.ServedModels;
import io.tagstream.streams.tagger.ServedModelsFixture;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test the events application without a broker, and models to serve it. */
abstract class EventCase {
  static final long MINUTE = 60_000;

  /** Some time in 2020. */
  static final long START = 1_600_000_000_000L;

  @TempDir Path dir;
  final ServedModels models = new ServedModels();
  Application events;
  TopologyContext topology;

  /** Starts afresh, with settings such as {@code event-lag=2}. */
  void open(String settings) throws IOException {
    open(Format.JSON, settings);
  }

  void open(Format format, String settings) throws IOException {
    close();
    topology = LearnerAndTagger.topology(format, Map.of(), Models.settings(settings));
    events =
        new Application(
            EventTopology.of(topology, models), Files.createTempDirectory(dir, "state"));
  }

  /** Starts on a store, at the clock's time. */
  void restart(String settings, List<KeyValue<byte[], byte[]>> stored, Clock clock)
      throws IOException {
    close();
    topology = LearnerAndTagger.topology(Format.JSON, Map.of(), Models.settings(settings));
    Path state = Files.createTempDirectory(dir, "state");
    Application.withStore(state, Application.TASK, EventStore.NAME, stored);
    events = new Application(EventTopology.of(topology, models), state, clock);
  }

  @AfterEach
  void close() {
    if (events != null) {
      events.close();
    }
  }

  Model serve(long version, String settings, List<Example> examples) throws IOException {
    return serve(version, Models.trained(settings, examples));
  }

  Model serve(long version, Model model) throws IOException {
    ByteArrayOutputStream base = new ByteArrayOutputStream();
    model.publish(base, true);
    ServedModelsFixture.serve(
        models, "default", new Replica(new ByteArrayInputStream(base.toByteArray()), version));
    return model;
  }

  /** Noisy readings of a state that seldom changes, so that neighbours matter. */
  static List<Example> readings(long seed, int count, int length, String... labels) {
    Random random = new Random(seed);
    List<Example> examples = new ArrayList<>();
    while (examples.size() < count) {
      List<Map<String, Double>> features = new ArrayList<>();
      List<String> states = new ArrayList<>();
      int state = random.nextInt(labels.length);
      while (states.size() < length) {
        state = random.nextInt(8) == 0 ? random.nextInt(labels.length) : state;
        features.add(Map.of("x", state + 0.8 * random.nextGaussian()));
        states.add(labels[state]);
      }
      examples.add(new Example(Input.of(null, null, null, features, null), states));
    }
    return examples;
  }

  void pipe(Topic topic, String key, String format, Object... values) {
    events.pipe(
        topic,
        new TestRecord<>(
            key == null ? null : key.getBytes(UTF_8), json(format, values).getBytes(UTF_8)));
  }

  /** Events without labels, a second apart. */
  void send(String key, long start, int count) {
    for (int i = 0; i < count; i++) {
      pipe(Topic.EVENTS, key, "{'timestamp':%d,'features':{'x':1}}", start + i * 1_000L);
    }
  }

  void send(String key, Input input) {
    for (int i = 0; i < input.size(); i++) {
      pipe(
          Topic.EVENTS,
          key,
          "{'id':'%d','timestamp':%d,%s}",
          i,
          START + i,
          input.tokens().isEmpty()
              ? "'features':{'x':" + input.features().get(i).get("x") + "}"
              : "'token':'" + input.tokens().get(i) + "'");
    }
  }

  void pass(long seconds) {
    events.advance(Duration.ofSeconds(seconds));
  }

  List<TaggedEventRecord> tagged(String key) {
    return events.written(Topic.TAGGED_EVENTS).stream()
        .filter(record -> new String(record.key(), UTF_8).equals(key))
        .map(record -> Events.TAGGED.decode(record.value()))
        .toList();
  }

  List<String> labels(String key) {
    return tagged(key).stream().map(TaggedEventRecord::getLabel).toList();
  }

  List<Long> indices(String key) {
    return tagged(key).stream().map(TaggedEventRecord::getIndex).toList();
  }

  List<ExampleRecord> examples() {
    return events.written(Topic.EXAMPLES).stream()
        .map(record -> Records.EXAMPLES.decode(record.value()))
        .toList();
  }

  List<String> causes() {
    return events.written(Topic.DEAD_LETTERS).stream()
        .map(record -> Protocol.header(record.headers(), Protocol.CAUSE_HEADER))
        .toList();
  }

  /** The store's entries that have this text in their keys. */
  long stored(String key) {
    return events.entries(EventStore.NAME).stream()
        .filter(entry -> new String(entry.key, UTF_8).contains(key))
        .count();
  }
}
