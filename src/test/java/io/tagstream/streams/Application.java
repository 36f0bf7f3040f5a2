package io.tagstream.streams;

import io.tagstream.streams.common.Topic;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.test.TestRecord;

/** One topology under the test driver, with all that it has written. */
public final class Application implements AutoCloseable {
  static final String ID = "test";

  /** The directories in which the driver looks for a task's store and for a global one. */
  public static final String TASK = "0_0";

  public static final String GLOBAL = "global";

  private final TopologyTestDriver driver;
  private final Clock clock;
  private final Map<String, List<TestRecord<byte[], byte[]>>> written = new HashMap<>();

  public Application(Topology topology, Path stateDir) {
    this(topology, stateDir, Clock.systemUTC());
  }

  /** The clock gives the driver's start time, and the timestamp of a record that has none. */
  public Application(Topology topology, Path stateDir, Clock clock) {
    this.clock = clock;
    Properties properties = new Properties();
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, ID);
    properties.put(StreamsConfig.STATE_DIR_CONFIG, stateDir.toString());
    driver = new TopologyTestDriver(topology, properties, clock.instant());
  }

  /** Puts a store in a state directory, for an application to start on. */
  public static Path withStore(
      Path stateDir, String task, String name, List<KeyValue<byte[], byte[]>> entries) {
    KeyValueStore<Bytes, byte[]> store = Stores.persistentKeyValueStore(name).get();
    MockProcessorContext<Void, Void> context =
        new MockProcessorContext<>(
            new Properties(), new TaskId(0, 0), stateDir.resolve(ID).resolve(task).toFile());
    store.init(context.getStateStoreContext(), store);
    entries.forEach(entry -> store.put(Bytes.wrap(entry.key), entry.value));
    store.close();
    return stateDir;
  }

  public void pipe(Topic topic, TestRecord<byte[], byte[]> record) {
    pipe(topic.title(), record);
  }

  public void pipe(String topic, TestRecord<byte[], byte[]> record) {
    input(topic).pipeInput(record);
  }

  /** Gives the application records that were left on one of its repartition topics. */
  public void pipeRepartitioned(String name, List<KeyValue<byte[], byte[]>> records) {
    input(ID + "-" + name + "-repartition").pipeKeyValueList(records);
  }

  private TestInputTopic<byte[], byte[]> input(String topic) {
    return driver.createInputTopic(
        topic,
        new ByteArraySerializer(),
        new ByteArraySerializer(),
        clock.instant(),
        Duration.ZERO);
  }

  public List<TestRecord<byte[], byte[]>> written(Topic topic) {
    return written(topic.title());
  }

  public List<TestRecord<byte[], byte[]>> written(String topic) {
    List<TestRecord<byte[], byte[]>> all =
        written.computeIfAbsent(topic, unused -> new ArrayList<>());
    all.addAll(
        driver
            .createOutputTopic(topic, new ByteArrayDeserializer(), new ByteArrayDeserializer())
            .readRecordsToList());
    return List.copyOf(all);
  }

  public void advance(Duration time) {
    driver.advanceWallClockTime(time);
  }

  public Map<String, byte[]> store(String name) {
    Map<String, byte[]> entries = new TreeMap<>();
    try (KeyValueIterator<String, byte[]> all =
        driver.<String, byte[]>getKeyValueStore(name).all()) {
      all.forEachRemaining(entry -> entries.put(entry.key, entry.value));
    }
    return entries;
  }

  /** Flips a bit in the middle of a stored value. */
  public void damage(String store, String key) {
    byte[] value = store(store).get(key);
    value[value.length / 2] ^= 1;
    driver.<String, byte[]>getKeyValueStore(store).put(key, value);
  }

  /** The entries of a store whose keys are bytes. */
  public List<KeyValue<byte[], byte[]>> entries(String name) {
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
