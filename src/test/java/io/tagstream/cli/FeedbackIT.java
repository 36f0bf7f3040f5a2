package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tagstream.io.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Feedback and review in a whole process, with its own broker and several tasks. */
@Timeout(600)
class FeedbackIT extends CommandCase {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern BLOCK = Pattern.compile("(?s)```(sh|json)\n(.*?)```");
  private static final Pattern COMMAND =
      Pattern.compile("(?s)([^\n]+?)(?: <<'EOF'\n(.*?)\nEOF)?\n");
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|(\\S+)");

  private String servers;

  private Launched run(Object... options) throws IOException {
    return new Launched(dir, "", "run", options, "--kafka-port", 0, "--set", "partitions=2");
  }

  private void produce(String topic, Stream<String> values) {
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      values.forEach(value -> producer.send(new ProducerRecord<>(topic, value.getBytes(UTF_8))));
    }
  }

  private List<String> read(String topic) throws Exception {
    return TopicLog.values(servers, topic).stream()
        .filter(Objects::nonNull)
        .map(value -> new String(value, UTF_8))
        .toList();
  }

  /** A command of the manual, on this test's broker. Kafka's own client stands in for kcat. */
  private List<String> perform(MatchResult command) throws Exception {
    List<String> words =
        WORD.matcher(command.group(1))
            .results()
            .map(word -> requireNonNullElse(word.group(1), word.group()))
            .toList();
    if (words.get(0).equals("./tagstream")) {
      return tagstream(words.subList(1, words.size()).toArray(), "--bootstrap-servers", servers)
          .ok()
          .lines()
          .toList();
    }
    String topic = words.get(words.indexOf("-t") + 1);
    if (words.contains("-P")) {
      produce(topic, command.group(2).lines());
      return List.of();
    }
    return read(topic);
  }

  @Test
  void theWalkThroughGoesAsTheManualSays() throws Exception {
    List<MatchResult> blocks =
        BLOCK.matcher(Files.readString(Path.of("docs/feedback.md"))).results().toList();
    assertThat(blocks).hasSize(5);
    Path config = Path.of(blocks.get(0).group(2).strip().replace("./tagstream run --config ", ""));
    try (Launched service = run("--config", config.toAbsolutePath(), "--set", "feedback-wait=1s")) {
      servers = service.awaitReady();
      for (int i = 1; i < blocks.size(); i += 2) {
        List<MatchResult> commands = COMMAND.matcher(blocks.get(i).group(2)).results().toList();
        for (MatchResult command : commands.subList(0, commands.size() - 1)) {
          perform(command);
        }
        JsonNode shown = JSON.readTree(blocks.get(i + 1).group(2));
        Await.until(
            "it prints " + shown, () -> starts(perform(commands.get(commands.size() - 1)), shown));
      }
      String stray = "{\"id\": \"never asked\", \"accept\": true}";
      produce("tagstream.feedback", Stream.of(stray));
      Await.until("it has waited in vain", () -> !read("tagstream.dead-letters").isEmpty());
      assertThat(read("tagstream.dead-letters")).containsExactly(stray);
    }
  }

  private static boolean starts(List<String> output, JsonNode shown) throws IOException {
    JsonNode first = JSON.readTree(output.isEmpty() ? "{}" : output.get(0));
    return shown.properties().stream()
        .allMatch(field -> field.getValue().equals(first.get(field.getKey())));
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
      // At the kill a third is learned or under way, a third is only remembered, and a third waits.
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
