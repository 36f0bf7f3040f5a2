package io.tagstream.streams;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.tagstream.avro.EventRecord;
import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.FeedbackRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.learner.LearnerAndTagger;
import io.tagstream.streams.learner.LearnerAndTaggerCase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds the AsyncAPI description to the topics, and to the schemas that the code reads and writes.
 */
class AsyncApiTest {
  private static final Set<Topic> PRIVATE = Set.of(Topic.WEIGHTS, Topic.COMMANDS, Topic.REPLIES);
  private static final Map<Topic, Schema> INPUTS =
      Map.of(
          Topic.EXAMPLES, ExampleRecord.getClassSchema(),
          Topic.REQUESTS, RequestRecord.getClassSchema(),
          Topic.FEEDBACK, FeedbackRecord.getClassSchema(),
          Topic.EVENTS, EventRecord.getClassSchema());

  @Test
  void everyPublicTopicIsAChannelWithItsSchemaAndDirection() throws IOException {
    JsonNode api = new YAMLMapper().readTree(new File("schemas/asyncapi.yaml"));
    List<Topic> topics =
        Stream.of(Topic.values()).filter(topic -> !PRIVATE.contains(topic)).toList();

    assertThat(api.get("channels").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(topics.stream().map(Topic::title).toList());
    for (Topic topic : topics) {
      JsonNode channel = api.get("channels").get(topic.title());
      JsonNode operation = api.get("operations").get(topic.title());
      Schema schema = INPUTS.getOrDefault(topic, topic.outputSchema());
      assertThat(channel.get("address").asText()).isEqualTo("{prefix}." + topic.title());
      assertThat(api.at(operation.at("/channel/$ref").asText().substring(1))).isSameAs(channel);
      assertThat(operation.get("action").asText())
          .isEqualTo(INPUTS.containsKey(topic) ? "receive" : "send");
      if (schema != null) {
        File file =
            new File("schemas", channel.at("/messages/record/payload/schema/$ref").asText());
        assertThat(SchemaNormalization.toParsingForm(new Schema.Parser().parse(file)))
            .isEqualTo(SchemaNormalization.toParsingForm(schema));
      }
    }
  }

  @Test
  void itNamesTheHeadersThatDeadLettersHave(@TempDir Path dir) throws IOException {
    JsonNode api = new YAMLMapper().readTree(new File("schemas/asyncapi.yaml"));
    try (LearnerAndTagger pipeline = new LearnerAndTagger(dir, LearnerAndTaggerCase.TOPOLOGY)) {
      pipeline.send(List.of("junk"));

      assertThat(api.at("/channels/dead-letters/messages/record/headers/properties").fieldNames())
          .toIterable()
          .containsExactlyInAnyOrder(
              Stream.of(pipeline.learner().written(Topic.DEAD_LETTERS).get(0).headers().toArray())
                  .map(header -> header.key())
                  .toArray(String[]::new));
    }
  }
}
