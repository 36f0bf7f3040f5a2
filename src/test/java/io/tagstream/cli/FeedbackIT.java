package io.tagstream.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.io.Records;
import io.tagstream.service.cluster.Cluster;
import io.tagstream.service.config.Config;
import io.tagstream.streams.common.RawInput;
import io.tagstream.streams.feedback.SkippingClientSupplier;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Feedback and review in a whole process, with its own broker and several tasks. */
@Timeout(600)
class FeedbackIT extends CommandCase {
  private String servers;

  private Launched run(Object... options) throws IOException {
    return new Launched(dir, "", "run", options, "--kafka-port", 0, "--set", "partitions=2");
  }

  private void produce(String topic, Stream<String> values) {
    TopicLog.produce(servers, topic, values);
  }

  private List<String> read(String topic) throws Exception {
    return TopicLog.texts(servers, topic);
  }

  @Test
  void theWalkThroughGoesAsTheManualSays() throws Exception {
    WalkThrough manual = new WalkThrough("docs/guides/feedback.md");
    try (Launched service = run("--config", manual.config(), "--set", "feedback-wait=1s")) {
      servers = service.awaitReady();
      assertThat(manual.follow(servers, dir)).isEqualTo(2);

      String stray = "{\"id\": \"never asked\", \"accept\": true}";
      produce("tagstream.feedback", Stream.of(stray));
      Await.until("it has waited in vain", () -> !read("tagstream.dead-letters").isEmpty());
      assertThat(read("tagstream.dead-letters")).containsExactly(stray);
      assertSkipsAndThenResumesFromThePresent();
    }
  }

  /**
   * An application of the test's own shows what the consumer hands over, which the service does
   * not.
   */
  private void assertSkipsAndThenResumesFromThePresent() throws Exception {
    String requests = "tagstream.requests";
    Queue<String> seen = new ConcurrentLinkedQueue<>();
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(List.of(requests, "tagstream.dead-letters"), RawInput.consumed("in"))
        .filter((key, value) -> value != null)
        .foreach((key, value) -> seen.add(new String(value, UTF_8)));
    Topology topology = builder.build();
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "application.id",
            "skipping",
            "bootstrap.servers",
            servers,
            "state.dir",
            dir.resolve("skipping").toString(),
            "processing.guarantee",
            "exactly_once_v2",
            "group.instance.id",
            "only"));

    try (Cluster cluster = new Cluster(servers, new Config().kafka(), Cluster.DEFAULT_TIMEOUT);
        KafkaStreams skipping =
            new KafkaStreams(topology, properties, new SkippingClientSupplier(Set.of(requests)))) {
      skipping.start();
      Await.until("the other topic is read", () -> !seen.isEmpty());
      produce(requests, each(0, 100, "{'text': 'while off'}"));
      Await.until("no lag is left", () -> cluster.consumerLag("skipping", requests) == 0);
    }

    try (KafkaStreams reading =
        new KafkaStreams(topology, properties, new SkippingClientSupplier(Set.of()))) {
      reading.start();
      produce(requests, each(0, 1, "{'text': 'on again'}"));
      Await.until("requests are read", () -> seen.size() > 1);
    }
    assertThat(seen)
        .satisfiesExactly(
            first -> assertThat(first).contains("never asked"),
            second -> assertThat(second).contains("on again"));
  }

  private static Stream<String> each(int from, int to, String record) {
    return IntStream.range(from, to)
        .mapToObj(i -> record.replace('\'', '"').replace("#", Integer.toString(i)));
  }

  @Test
  void aKillLosesNoFeedbackAndRepeatsNone() throws Exception {
    String request = "{'id': '#', 'text': 'order #'}";
    String feedback = "{'id': '#', 'labels': ['O', 'B-number']}";
    try (Launched service = run()) {
      servers = service.awaitReady();
      // At the kill, a third of the feedback is learned or being learned, a third has only its
      // request stored, and a third waits for its request.
      produce("tagstream.requests", each(0, 2_000, request));
      produce(
          "tagstream.feedback",
          Stream.concat(each(2_000, 3_000, feedback), each(0, 1_000, feedback)));
      Await.until("examples come", () -> !read("tagstream.examples").isEmpty());
    }
    try (Launched service = run()) {
      servers = service.awaitReady();
      produce("tagstream.requests", each(2_000, 3_000, request));
      produce("tagstream.feedback", each(0, 2_000, feedback));
      Await.until("all are examples", () -> read("tagstream.examples").size() >= 3_000);

      assertThat(read("tagstream.examples"))
          .map(example -> Records.EXAMPLES.decode(example.getBytes(UTF_8)).getId())
          .containsExactlyInAnyOrderElementsOf(each(0, 3_000, "#").toList());
      assertThat(read("tagstream.dead-letters")).isEmpty();
    }
  }
}
