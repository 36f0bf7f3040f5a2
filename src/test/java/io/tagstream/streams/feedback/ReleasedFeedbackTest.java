package io.tagstream.streams.feedback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tagstream.Released;
import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.ReviewRecord;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The feedback application goes on from the released store and repartition topic. {@link Released}
 * says how to record a later release.
 */
class ReleasedFeedbackTest extends FeedbackCase {
  @BeforeEach
  void upgrade() throws IOException {
    restart(
        Map.of("review-share", "1", "review-per-hour", "2"),
        Released.records("feedback-store.jsonl"),
        Released.CLOCK);
  }

  @Test
  void aStoredPredictionCanBeAccepted() {
    send(Topic.FEEDBACK, "{'id': 'answered', 'accept': true, 'version': 7}");

    assertThat(examples())
        .extracting(ExampleRecord::getText, ExampleRecord::getContext, ExampleRecord::getLabels)
        .containsExactly(tuple("fly to Oslo", Map.of("lang", "en"), List.of("O", "O", "B-town")));
  }

  @Test
  void repeatedFeedbackSendsNoSecondExample() {
    send(
        Topic.FEEDBACK,
        "{'id': 'taught', 'labels': ['O', 'O', 'B-city']}",
        "{'id': 'taught', 'labels': ['O', 'O', 'B-capital']}");

    assertThat(lastLabels()).containsExactly("B-capital");
  }

  @Test
  void pendingFeedbackIsJoinedInOrderWhenItsRequestComes() {
    send(Topic.REQUESTS, "{'id': 'early', 'text': 'fly to Bonn'}");

    assertThat(lastLabels()).containsExactly("B-town", "B-city");
  }

  @Test
  void pendingFeedbackTimesOutWithItsKeyAndHeaders() {
    pass(Duration.ofMinutes(1));
    assertThat(causes()).isEmpty();

    pass(Duration.ofMinutes(2));

    assertThat(application.written(Topic.DEAD_LETTERS))
        .hasSize(2)
        .first()
        .extracting(
            letter -> new String(letter.key(), UTF_8),
            letter -> letter.value(),
            letter -> Protocol.header(letter.headers(), "trace"))
        .containsExactly("k", json("{'id':'early','labels':['O','O','B-town']}"), "t1");
  }

  @Test
  void aForgottenIdStaysForgotten() {
    send(Topic.REQUESTS, "{'id': 'forgotten', 'text': 'fly to Lima'}");
    send(Topic.FEEDBACK, "{'id': 'forgotten', 'labels': ['O', 'O', 'B-city']}");

    assertThat(examples()).isEmpty();
    assertThat(causes()).singleElement().asString().contains("has been forgotten");
  }

  @Test
  void aPickedPredictionGoesToReviewWhenItsRequestComes() {
    send(Topic.REQUESTS, "{'id': 'picked', 'text': 'fly to Oslo'}");

    assertThat(reviews())
        .extracting(ReviewRecord::getId, ReviewRecord::getVersion, ReviewRecord::getConfidence)
        .containsExactly(tuple("picked", 7L, 0.3));
  }

  @Test
  void theReviewBudgetStaysSpentUntilItRefills() {
    predict(null, "default", 0.1);
    assertThat(reviews()).isEmpty();

    pass(Duration.ofHours(1));
    predict(null, "default", 0.05);

    assertThat(reviews()).extracting(ReviewRecord::getConfidence).containsExactly(0.05);
  }

  @Test
  void storedRequestsExpire() {
    pass(Duration.ofHours(23));
    assertThat(store()).containsKey("memory/REQUEST/default/answered");

    pass(Duration.ofHours(2));

    assertThat(store()).containsOnlyKeys("review-spending/default");
  }

  @Test
  void recordsInFlightAreJoined() throws IOException {
    application.pipeRepartitioned("by-id", Released.records("by-id-topic.jsonl"));

    assertThat(examples())
        .extracting(ExampleRecord::getModel, ExampleRecord::getId, ExampleRecord::getLabels)
        .containsExactly(
            tuple("other", "named", List.of("O", "O", "B-town")),
            tuple("other", "piped", List.of("O", "B-city")));
    assertThat(reviews()).extracting(ReviewRecord::getId).containsExactly("named", "review-0-1");
    assertThat(causes()).isEmpty();
  }
}
