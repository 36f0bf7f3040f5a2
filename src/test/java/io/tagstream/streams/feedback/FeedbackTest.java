package io.tagstream.streams.feedback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.ReviewRecord;
import io.tagstream.io.Format;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.learner.LearnerAndTagger;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FeedbackTest extends FeedbackCase {

  @Test
  void deletingAModelRemovesItsRequestsAndNoOthers() {
    for (int i = 0; i < 2_500; i++) {
      send(Topic.REQUESTS, "{'id': 'x" + i + "', 'text': 'fly to Oslo'}");
    }
    send(Topic.REQUESTS, FLIGHT, "{'id': 'a', 'model': 'default2', 'text': 'fly to Rome'}");

    application.pipe(
        Topic.FEEDBACK,
        new TestRecord<>(
            null, null, new RecordHeaders().add(Protocol.DELETED_HEADER, json("default")), now));
    send(
        Topic.FEEDBACK,
        CORRECTION,
        "{'id': 'a', 'model': 'default2', 'labels': ['O', 'O', 'B-city']}");
    pass(Duration.ofMinutes(5));

    assertThat(examples()).map(ExampleRecord::getModel).containsExactly("default2");
    assertThat(store().keySet())
        .noneMatch(key -> key.contains("/default/") && key.startsWith("memory"))
        .noneMatch(key -> key.startsWith("deleted/"));
    send(Topic.REQUESTS, FLIGHT);
    send(Topic.FEEDBACK, CORRECTION);
    assertThat(examples()).hasSize(2);
  }

  private static final String ACCEPT = "{'id': 'a', 'accept': true}";
  private static final String FORGET = "{'id': 'a', 'forget': true}";

  @Test
  void feedbackMaySayThatItIsNoCorrection() {
    send(Topic.REQUESTS, FLIGHT);
    send(
        Topic.FEEDBACK,
        CORRECTION,
        "{'id': 'a', 'labels': ['O', 'O', 'B-town'], 'correction': false}");
    assertThat(examples())
        .map(example -> Records.example(example).correction())
        .containsExactly(true, false);
  }

  @Test
  void aReplyOfSpansAloneCanBeCorrectedButIsNeitherAcceptedNorReviewed() {
    send(Topic.REQUESTS, FLIGHT.replace("}", ", 'spansOnly': true}"));
    send(
        Topic.PREDICTIONS,
        "{'id': 'a', 'status': 'ok', 'version': 7, 'spans': [{'label': 'town', 'text': 'Oslo', 'tokenStart': 2, 'tokenEnd': 3}]}");
    send(Topic.FEEDBACK, ACCEPT, CORRECTION);

    assertThat(causes()).singleElement().asString().contains("it asked for spans alone");
    assertThat(lastLabels()).containsExactly("B-city");
    assertThat(reviews()).isEmpty();
  }

  @Test
  void aCorrectionBecomesAnExampleWithTheWholeInput() {
    String input =
        "'id': 'a/b', 'model': 'm', 'text': 'to Oslo', 'tokens': ['to', 'Oslo'], 'columns': [['P', 'N']],"
            + " 'features': [{'x': 1}, {}], 'context': {'lang': 'en'}";
    String extras = ", 'covers': ['city'], 'weight': 2, 'source': 'ann'}";
    send(Topic.REQUESTS, "{" + input + ", 'nbest': 3}", "{'id': 'a/b', 'text': 'another model'}");
    send(
        Topic.FEEDBACK,
        "{'id': 'a/b', 'model': 'm', 'spans': [{'text': 'Oslo', 'label': 'city'}]" + extras);

    assertThat(examples())
        .containsExactly(
            Records.EXAMPLES.decode(json("{" + input + ", 'labels': ['O', 'B-city']" + extras)));
    assertThat(application.written(Topic.EXAMPLES).get(0).key()).asString(UTF_8).isEqualTo("m");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rpf", "rfp", "prf", "pfr", "frp", "fpr"})
  void theOrderOfArrivalDoesNotMatter(String order) {
    for (char step : order.toCharArray()) {
      switch (step) {
        case 'r' -> send(Topic.REQUESTS, FLIGHT);
        case 'p' -> predict("a", "default", 0.1);
        default ->
            send(
                Topic.FEEDBACK,
                ACCEPT,
                ACCEPT,
                CORRECTION,
                "{'id': 'a', 'spans': [{'start': 7, 'end': 11, 'label': 'city'}]}",
                "{'id': 'a', 'accept': true, 'version': 7}");
      }
      pass(Duration.ofSeconds(30));
    }
    pass(Duration.ofHours(1));

    assertThat(lastLabels()).containsExactly("B-town", "B-city", "B-town");
    assertThat(reviews()).extracting(ReviewRecord::getText).containsExactly("fly to Oslo");
    assertThat(causes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'id': 'a', 'labels': ['O', 'O']}                              | 3 tokens but 2 labels
      {'id': 'a', 'labels': ['O']}                                   | 3 tokens but 1 labels
      {'id': 'a', 'spans': [{'start': 7, 'end': 99, 'label': 'x'}]}  | outside the text
      {'id': 'a', 'accept': true, 'weight': -1}                      | weight must be
      {'id': 'a', 'accept': true, 'version': 6}                      | is of version 7
      {'id': 'a', 'accept': false}                                   | has none
      {'id': 'a', 'accept': true, 'forget': true}                    | has accept and forget
      {'id': 'a', 'tags': ['x'], 'accept': true}                     | tags and accept
      {'id': 'a', 'label': 'x'}                                      | need a key
      {'id': 'a', 'model': 'a b', 'accept': true}                    | bad model name
      {'labels': ['O']}                                              | needs the id
      {'key': 'k', 'from': 'noon'}                                   | from must be a whole number
      {'id':                                                         | not valid JSON
      """)
  void badFeedbackIsADeadLetterAndChangesNothing(String feedback, String cause) {
    send(Topic.REQUESTS, FLIGHT);
    predict("a", "default", 0.1);
    Set<String> before = store().keySet();
    send(Topic.FEEDBACK, feedback);

    assertThat(causes()).singleElement().asString().contains(cause);
    assertThat(application.written(Topic.DEAD_LETTERS).get(0).value()).isEqualTo(json(feedback));
    assertThat(store().keySet()).isEqualTo(before);
    assertThat(examples()).isEmpty();
  }

  @Test
  void ignoresRecordsThatOtherApplicationsHandle() {
    send(Topic.FEEDBACK, "{'key': 'k', 'id': 'a', 'tags': []}");
    send(Topic.REQUESTS, "nonsense", "{'text': 'no id'}");
    send(Topic.PREDICTIONS, "nonsense");
    application.pipe(Topic.FEEDBACK, new TestRecord<>(new byte[1], null));

    assertThat(causes()).isEmpty();
    assertThat(store()).isEmpty();
    assertThat(LearnerAndTagger.skipped(topology)).containsExactly("feedback");
  }

  @Test
  void feedbackWithoutARequestIsADeadLetterWholeAfterItsOwnWait() {
    Headers headers = new RecordHeaders().add("trace", new byte[] {1}).add("flag", null);
    application.pipe(
        Topic.FEEDBACK, new TestRecord<>(new byte[] {9}, json(CORRECTION), headers, now));
    pass(Duration.ofSeconds(110));
    send(Topic.FEEDBACK, ACCEPT);
    assertThat(causes()).isEmpty();
    pass(Duration.ofSeconds(30));

    assertThat(causes()).singleElement().asString().contains("request 'a'", "2m (feedback-wait)");
    TestRecord<byte[], byte[]> letter = application.written(Topic.DEAD_LETTERS).get(0);
    assertThat(letter.key()).containsExactly(9);
    assertThat(letter.value()).isEqualTo(json(CORRECTION));
    assertThat(letter.headers()).contains(headers.toArray());
    assertThat(Protocol.header(letter.headers(), "__streams.errors.topic")).isEqualTo("feedback");
    pass(Duration.ofMinutes(2));
    assertThat(causes()).hasSize(2);
    assertThat(store()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"60, 0", "0, 1"})
  void onlyConsumerLagOnRequestsProlongsTheWait(int minutesBehind, int deadLetters) {
    pass(Duration.ofHours(1));
    send(Topic.FEEDBACK, CORRECTION);
    for (int minute = 0; minute < 10; minute++) {
      Instant written = now.minus(Duration.ofMinutes(minutesBehind));
      application.pipe(Topic.REQUESTS, new TestRecord<>(null, json("{'text': 'no id'}"), written));
      pass(Duration.ofMinutes(1));
    }
    send(Topic.REQUESTS, FLIGHT);

    assertThat(causes()).hasSize(deadLetters);
    assertThat(examples()).hasSize(1 - deadLetters);
  }

  @Test
  void pendingFeedbackForOneIdIsBounded() {
    Collections.nCopies(101, CORRECTION).forEach(feedback -> send(Topic.FEEDBACK, feedback));
    send(Topic.REQUESTS, FLIGHT);

    assertThat(causes()).singleElement().asString().contains("too many feedback records");
    assertThat(examples()).hasSize(1);
  }

  @Test
  void theRetentionFreesEverythingWithoutTraffic() {
    for (int i = 0; i < 2_500; i++) {
      send(Topic.REQUESTS, "{'id': '" + i + "', 'text': 'one of more than a batch'}");
    }
    send(Topic.REQUESTS, FLIGHT);
    pass(Duration.ofHours(23));
    send(Topic.FEEDBACK, CORRECTION);
    pass(Duration.ofHours(2));
    send(Topic.FEEDBACK, "{'id': 'a', 'spans': []}");
    pass(Duration.ofDays(2));

    assertThat(examples()).hasSize(1);
    assertThat(causes()).singleElement().asString().contains("24h (feedback-retention)");
    assertThat(store()).isEmpty();
  }

  @Test
  void aRepeatedIdStandsForItsLatestRequest() {
    send(Topic.REQUESTS, "{'id': 'a', 'text': 'fly to Rome'}");
    send(
        Topic.PREDICTIONS,
        "{'id': 'a', 'status': 'ok', 'tokens': ['fly', 'to', 'Rome'], 'labels': ['O', 'O', 'O']}");
    pass(Duration.ofHours(23));
    send(Topic.REQUESTS, FLIGHT);
    send(Topic.FEEDBACK, ACCEPT);
    predict("a", "default", 0.1);
    pass(Duration.ofHours(2));
    send(Topic.FEEDBACK, CORRECTION);

    assertThat(lastLabels()).containsExactly("B-town", "B-city");
  }

  @Test
  void aRequestThatFoundNoModelCanBeCorrectedButNotAccepted() {
    send(Topic.REQUESTS, FLIGHT);
    send(Topic.PREDICTIONS, "{'id': 'a', 'status': 'no_model', 'error': 'none yet'}");
    send(Topic.FEEDBACK, ACCEPT, CORRECTION);

    assertThat(causes()).singleElement().asString().contains("no prediction to accept: none yet");
    assertThat(lastLabels()).containsExactly("B-city");
  }

  @Test
  void aClassifiersTextStaysOneItem() {
    send(Topic.REQUESTS, FLIGHT);
    send(Topic.FEEDBACK, "{'id': 'a', 'labels': ['travel']}");
    send(
        Topic.PREDICTIONS,
        "{'id': 'a', 'status': 'ok', 'tokens': ['fly to Oslo'], 'labels': ['music']}");

    assertThat(examples())
        .extracting(ExampleRecord::getTokens)
        .containsExactly(List.of("fly to Oslo"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void forgettingLeavesNoTextEvenIfItComesFirst(boolean first) {
    if (first) {
      send(Topic.FEEDBACK, FORGET);
    }
    send(Topic.REQUESTS, FLIGHT);
    predict("a", "default", 0.1);
    if (!first) {
      send(Topic.FEEDBACK, FORGET);
    }
    send(Topic.FEEDBACK, CORRECTION);

    assertThat(examples())
        .containsExactly(
            Records.EXAMPLES.decode(json("{'id': 'a', 'model': 'default', 'forget': true}")));
    assertThat(store().values()).noneMatch(value -> new String(value, UTF_8).contains("Oslo"));
    assertThat(causes()).singleElement().asString().contains("has been forgotten");
  }

  @Test
  void turnedOffItKeepsNothingButStillForgets() throws IOException {
    assertThat(FeedbackTopology.ignoredTopics(topology)).isEmpty();
    reopen(Format.JSON, Map.of("feedback-retention", "0"));
    assertThat(FeedbackTopology.ignoredTopics(topology))
        .containsExactlyInAnyOrder("requests", "predictions", "review");
    send(Topic.REQUESTS, FLIGHT);
    predict("a", "default", 0.1);
    send(Topic.FEEDBACK, CORRECTION);
    assertThat(store()).isEmpty();
    send(Topic.FEEDBACK, FORGET);

    assertThat(causes()).singleElement().asString().contains("feedback-retention is 0");
    assertThat(examples()).extracting(ExampleRecord::getForget).containsExactly(true);
    assertThat(reviews()).isEmpty();
  }

  @Test
  void anExampleTooLargeForItsTopicIsADeadLetter() {
    send(Topic.REQUESTS, "{'id': 'a', 'text': '" + "x".repeat(LearnerAndTagger.MAX_BYTES) + "'}");
    send(Topic.FEEDBACK, "{'id': 'a', 'labels': ['O']}");

    assertThat(causes()).singleElement().asString().contains("too large for the examples topic");
  }
}
