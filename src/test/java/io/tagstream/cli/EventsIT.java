package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static io.tagstream.streams.Samples.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.TaggedEventRecord;
import io.tagstream.io.Events;
import io.tagstream.io.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Event streams in a process of their own, on a broker that outlives it. */
@Timeout(600)
class EventsIT extends CommandCase {
  private static final Pattern SHELL_BLOCK = Pattern.compile("(?s)```sh\n(.*?)\n```");
  private static final int KEYS = 20;
  private static final int EXAMPLE_LENGTH = 30;

  private static TestKafka kafka;
  private static KafkaProducer<String, String> producer;

  @BeforeAll
  static void start(@TempDir Path home) throws IOException {
    kafka = TestKafka.start(home);
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", kafka.servers()),
            new StringSerializer(),
            new StringSerializer());
  }

  @AfterAll
  static void stop() throws IOException {
    producer.close();
    kafka.broker().close();
  }

  private Launched launch(Object... arguments) throws IOException {
    return new Launched(
        dir, "-XX:TieredStopAtLevel=1", arguments, "--bootstrap-servers", kafka.servers());
  }

  private static List<byte[]> values(String topic) throws Exception {
    return TopicLog.values(kafka.servers(), topic);
  }

  @Test
  void theWalkThroughRunsAsWritten() throws Exception {
    List<String> blocks =
        SHELL_BLOCK
            .matcher(Files.readString(Path.of("docs/guides/events.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    Path config = Path.of("topology/sensors.yaml");
    assertThat(blocks).hasSizeGreaterThan(5).startsWith("./tagstream run --config " + config);
    try (Launched service = launch("run", "--config", config.toAbsolutePath())) {
      service.awaitReady();
      for (String block : blocks.subList(1, blocks.size())) {
        follow(block.lines().toList());
      }
    }
    assertThat(values("tagstream.dead-letters")).isEmpty();
  }

  /**
   * Runs a command of the manual, with a Java client in place of kcat. Waits until its output
   * contains the comments below the command.
   */
  private static void follow(List<String> block) throws Exception {
    List<String> words = List.of(block.get(0).split(" "));
    String topic = words.get(words.indexOf("-t") + 1);
    if (words.contains("-P")) {
      for (String line : block.subList(1, block.size() - 1)) {
        String[] parts = words.contains("-K") ? line.split("\\|", 2) : new String[] {null, line};
        producer.send(new ProducerRecord<>(topic, parts[0], parts[1])).get();
      }
      return;
    }
    Callable<String> output =
        words.contains("-C")
            ? () ->
                values(topic).stream()
                    .map(value -> new String(value, UTF_8))
                    .collect(Collectors.joining())
            : () ->
                tagstream(
                        words.subList(1, words.size()).toArray(),
                        "--bootstrap-servers",
                        kafka.servers())
                    .out();
    for (String comment : block.subList(1, block.size())) {
      String expected = comment.replaceAll("^#|\\s|\\.\\.\\.}", "");
      Await.until(
          block.get(0) + " gives " + expected,
          () -> output.call().replaceAll("\\s", "").contains(expected));
    }
  }

  /** Adds some examples' worth of events to each key, in partitions that Java would not choose. */
  private static int sendMore(int sent) {
    int end = sent + 10 * EXAMPLE_LENGTH;
    for (int index = sent; index < end; index++) {
      for (int key = 0; key < KEYS; key++) {
        producer.send(
            new ProducerRecord<>(
                "killed.events",
                key % 2,
                "k" + key,
                json(
                    "{'id':'k%d','timestamp':%d,'features':{'x':%d},'label':'L%3$d'}",
                    key, index, index / 7 % 2)));
      }
    }
    producer.flush();
    return end;
  }

  @Test
  void killsInMidStreamLeaveEachEventTaggedOnceInOrderAndTaughtOnce() throws Exception {
    Object[] run = {"run", "--prefix", "killed", "--set", "partitions=2"};
    int sent = 0;
    for (int kill = 0; kill < 2; kill++) {
      try (Launched service = launch(run)) {
        service.awaitReady();
        int before = values("killed.tagged-events").size();
        int tagged;
        do {
          tagged = values("killed.tagged-events").size();
          if (tagged > before || sent * KEYS - tagged < 5_000) {
            sent = sendMore(sent);
          }
        } while (tagged == before);
      }
      assertThat(values("killed.tagged-events")).hasSizeLessThan(sent * KEYS);
    }
    int total = sent * KEYS;
    try (Launched service = launch(run)) {
      service.awaitReady();
      Await.until("all are tagged", () -> values("killed.tagged-events").size() >= total);
      service.terminate();
    }

    Map<String, List<TaggedEventRecord>> byKey =
        values("killed.tagged-events").stream()
            .map(Events.TAGGED::decode)
            .collect(Collectors.groupingBy(TaggedEventRecord::getId));
    List<Long> inOrder = LongStream.range(0, sent).boxed().toList();
    assertThat(byKey.values())
        .hasSize(KEYS)
        .allSatisfy(
            events -> {
              assertThat(events).map(TaggedEventRecord::getIndex).isEqualTo(inOrder);
              assertThat(events).map(TaggedEventRecord::getTimestamp).isEqualTo(inOrder);
            });
    assertThat(values("killed.examples"))
        .map(value -> Records.EXAMPLES.decode(value).getId())
        .hasSize(total / EXAMPLE_LENGTH)
        .doesNotHaveDuplicates();
  }
}
