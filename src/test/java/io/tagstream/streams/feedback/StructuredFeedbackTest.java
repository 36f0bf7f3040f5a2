package io.tagstream.streams.feedback;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.EdgeRecord;
import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.ReviewRecord;
import io.tagstream.streams.common.Topic;
import java.util.List;
import org.junit.jupiter.api.Test;

class StructuredFeedbackTest extends FeedbackCase {
  private static final String GRAPH =
      "{'id': 'a', 'text': 'fly to Oslo', 'edges': [{'from': 2, 'to': 0, 'type': 'where'}]}";
  private static final List<EdgeRecord> EDGES = List.of(new EdgeRecord(2, 0, "where"));

  private void predictTags(String id, double confidence) {
    send(
        Topic.PREDICTIONS,
        "{'id': '%s', 'model': 'default', 'status': 'ok', 'version': 7, 'confidence': %s, 'tokens': ['fly', 'to', 'Oslo'], 'labels': [], 'tags': ['travel']}"
            .formatted(id, confidence));
  }

  @Test
  void tagsAreAcceptedOrCorrected() {
    send(Topic.REQUESTS, FLIGHT);
    predictTags("a", 0.9);
    send(
        Topic.FEEDBACK,
        "{'id': 'a', 'accept': true}",
        "{'id': 'a', 'tags': ['norway', 'air']}",
        "{'id': 'a', 'tags': []}");

    assertThat(causes()).isEmpty();
    assertThat(examples())
        .allMatch(example -> example.getLabels() == null && example.getText().equals("fly to Oslo"))
        .map(ExampleRecord::getTags)
        .containsExactly(List.of("travel"), List.of("air", "norway"), List.of());
  }

  @Test
  void aCorrectionKeepsItsRequestsEdges() {
    send(Topic.REQUESTS, GRAPH);
    send(Topic.FEEDBACK, CORRECTION);

    assertThat(examples()).map(ExampleRecord::getEdges).containsExactly(EDGES);
  }

  @Test
  void reviewShowsEdgesAndTags() {
    for (int i = 0; i < 10; i++) {
      predictTags("sure" + i, 0.9);
    }
    send(Topic.REQUESTS, GRAPH, FLIGHT.replace("'a'", "'b'"));
    predict("a", "default", 0.2);
    predictTags("b", 0.1);

    assertThat(reviews()).map(ReviewRecord::getEdges).containsExactly(EDGES, null);
    assertThat(reviews()).map(ReviewRecord::getTags).containsExactly(null, List.of("travel"));
  }
}
