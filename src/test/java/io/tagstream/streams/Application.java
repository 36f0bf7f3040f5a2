package io.tagstream.streams;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.test.TestRecord;

/** One topology under the test driver, with all that it has written. */
final class Application implements AutoCloseable {
  static final String ID = "test";

  private final TopologyTestDriver driver;
  private final Map<Topic, List<TestRecord<byte[], byte[]>>> written = new EnumMap<>(Topic.class);

  Application(Topology topology, Path stateDir) {
    Properties properties = new Properties();
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, ID);
    properties.put(StreamsConfig.STATE_DIR_CONFIG, stateDir.toString());
    driver = new TopologyTestDriver(topology, properties);
  }

  void pipe(Topic topic, TestRecord<byte[], byte[]> record) {
    driver
        .createInputTopic(topic.title(), new ByteArraySerializer(), new ByteArraySerializer())
        .pipeInput(record);
  }

  List<TestRecord<byte[], byte[]>> written(Topic topic) {
    List<TestRecord<byte[], byte[]>> all =
        written.computeIfAbsent(topic, unused -> new ArrayList<>());
    all.addAll(
        driver
            .createOutputTopic(
                topic.title(), new ByteArrayDeserializer(), new ByteArrayDeserializer())
            .readRecordsToList());
    return List.copyOf(all);
  }

  void advance(Duration time) {
    driver.advanceWallClockTime(time);
  }

  Map<String, byte[]> store(String name) {
    Map<String, byte[]> entries = new TreeMap<>();
    try (KeyValueIterator<String, byte[]> all =
        driver.<String, byte[]>getKeyValueStore(name).all()) {
      all.forEachRemaining(entry -> entries.put(entry.key, entry.value));
    }
    return entries;
  }

  /** Flips a bit in the middle of a stored value. */
  void damage(String store, String key) {
    byte[] value = store(store).get(key);
    value[value.length / 2] ^= 1;
    driver.<String, byte[]>getKeyValueStore(store).put(key, value);
  }

  /** The entries of a store whose keys are bytes. */
  List<KeyValue<byte[], byte[]>> entries(String name) {
    List<KeyValue<byte[], byte[]>> entries = new ArrayList<>();
    try (KeyValueIterator<byte[], byte[]> all =
        driver.<byte[], byte[]>getKeyValueStore(name).all()) {
      all.forEachRemaining(entries::add);
    }
    return entries;
  }

  @Override
  public void close() {
    driver.close();
  }
}
