package io.tagstream.streams.events;

import static io.tagstream.streams.Samples.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

class EventTrainingTest extends EventCase {
  private void label(int fromSecond, int toSecond, String label, String more) {
    pipe(
        Topic.FEEDBACK,
        null,
        "{'key':'room','from':%d,'to':%d,'label':'%s'%s}",
        START + fromSecond * 1_000L,
        START + toSecond * 1_000L,
        label,
        more);
  }

  /** Each example's labels, with a dash where one is unknown. */
  private List<String> taught() {
    return examples().stream()
        .map(
            example ->
                example.getLabels().stream()
                    .map(label -> label == null ? "-" : label)
                    .collect(joining()))
        .toList();
  }

  @Test
  void labelledEventsAreCutByCountAndEventTimeWithoutAModel() throws IOException {
    open("event-example-length=3 event-retention=0");
    for (String label : List.of("'a'", "null", "'b'", "null", "null", "null", "'c'")) {
      pipe(
          Topic.EVENTS,
          "room",
          "{'model':'m','timestamp':%d,'token':'t','label':%s}",
          START,
          label);
    }
    pass(1_000_000);
    assertThat(taught()).containsExactly("a-b");
    pipe(Topic.EVENTS, "room", "{'model':'m','timestamp':%d,'token':'t'}", START + 31 * MINUTE);

    assertThat(taught()).containsExactly("a-b", "c");
    assertThat(examples().get(0).getModel()).isEqualTo("m");
    assertThat(examples().get(0).getTokens()).containsExactly("t", "t", "t");
    assertThat(events.written(Topic.EXAMPLES).get(0).key()).asString(UTF_8).isEqualTo("m");
  }

  @Test
  void aRepeatedRangeIsLearnedOnceAndARevisedOneAgainUnderTheSameId() throws IOException {
    open("event-example-length=4");
    send("room", START, 10);
    send("hall", START, 10);
    label(2, 9, "a", "");
    label(2, 9, "a", "");
    label(3, 4, "b", ",'weight':3,'source':'ann'");
    send("room", START + 10_000, 2);
    pass(100);

    assertThat(taught()).containsExactly("--aa", "aaaa", "a-", "--ab");
    assertThat(examples().subList(0, 3)).map(ExampleRecord::getId).doesNotHaveDuplicates();
    assertThat(examples().get(3))
        .extracting(ExampleRecord::getId, ExampleRecord::getWeight, ExampleRecord::getSource)
        .containsExactly(examples().get(0).getId(), 2.0, "ann");
    assertThat(causes()).isEmpty();
  }

  @Test
  void whicheverComesFirstEachEventEndsWithTheLastRangeOverIt() throws IOException {
    open("event-example-length=5");
    Random random = new Random(5);
    List<Integer> seconds = new ArrayList<>(IntStream.range(0, 200).boxed().toList());
    Collections.shuffle(seconds, random);
    Map<String, String> expected = new TreeMap<>();
    for (int second : seconds) {
      pipe(Topic.EVENTS, "room", "{'timestamp':%d,'token':'%d'}", START + second * 1_000L, second);
      if (second % 8 == 0) {
        int from = random.nextInt(180);
        int to = from + 1 + random.nextInt(20);
        label(from, to, "L" + second, "");
        IntStream.range(from, to).forEach(covered -> expected.put("" + covered, "L" + second));
      }
    }
    pass(100);

    Map<String, String> learned = new TreeMap<>();
    for (ExampleRecord example : examples()) {
      for (int i = 0; i < example.getTokens().size(); i++) {
        learned.put(example.getTokens().get(i), example.getLabels().get(i));
      }
    }
    learned.values().removeIf(Objects::isNull);
    assertThat(learned).isEqualTo(expected);
    assertThat(causes()).isEmpty();
  }

  @Test
  void aRangeThatMatchesNothingWaitsAndIsThenADeadLetterWhole() throws IOException {
    open("event-lag=8");
    byte[] value =
        json("{'key':'room','from':-5,'to':%d,'label':'a'}", Long.MAX_VALUE).getBytes(UTF_8);
    events.pipe(
        Topic.FEEDBACK,
        new TestRecord<>(new byte[] {1}, value, new RecordHeaders().add("trace", new byte[] {2})));
    pass(29);
    assertThat(causes()).isEmpty();
    pass(2);

    assertThat(causes()).singleElement().asString().contains("no remembered event");
    TestRecord<byte[], byte[]> letter = events.written(Topic.DEAD_LETTERS).get(0);
    assertThat(List.of(letter.key(), letter.value(), letter.headers().lastHeader("trace").value()))
        .containsExactly(new byte[] {1}, value, new byte[] {2});
    assertThat(Protocol.header(letter.headers(), "__streams.errors.topic")).isEqualTo("feedback");
    assertThat(events.entries(EventStore.NAME)).isEmpty();
  }

  @Test
  void aRangeWaitsLongerWhileTheEventsConsumerLags() throws IOException {
    open("event-example-length=2");
    label(0, 2, "a", "");
    for (int i = 0; i < 5; i++) {
      events.pipe(
          Topic.EVENTS,
          new TestRecord<>(
              new byte[1], json("{'token':'t'}").getBytes(UTF_8), Instant.ofEpochMilli(START)));
      pass(20);
    }
    send("room", START, 2);
    assertThat(taught()).containsExactly("aa");
  }

  @Test
  void eventsAreDeletedAfterTheirRetention() throws IOException {
    open("event-example-length=4 event-retention=1h");
    send("room", START, 6);
    pass(3_601);
    label(0, 6, "a", "");
    send("hall", START + 60 * MINUTE, 3);
    pass(31);

    assertThat(taught()).isEmpty();
    assertThat(causes()).singleElement().asString().contains("event-retention");
    assertThat(stored("room")).isZero();
  }

  @Test
  void largeEventsMakeShorterExamples() throws IOException {
    open("event-lag=0");
    for (int i = 0; i < 10; i++) {
      pipe(Topic.EVENTS, "room", "{'token':'%s','label':'a'}", "t".repeat(60_000));
    }
    assertThat(taught()).containsExactly("aaaaa", "aaaaa");
  }

  @Test
  void onlyFeedbackWithAKeyIsHandledHere() throws IOException {
    open("event-retention=0");
    pipe(Topic.FEEDBACK, "room", "{'id':'a','accept':true}");
    pipe(Topic.FEEDBACK, "room", "{'key':'room','from':'noon'}");
    assertThat(causes()).isEmpty();

    pipe(Topic.FEEDBACK, null, "{'key':'room','label':'a'}");
    label(2, 2, "a", "");
    label(0, 2, "", "");
    label(0, 2, "a", ",'weight':-1");
    label(0, 2, "a", ",'forget':true");
    label(0, 2, "a", "");
    assertThat(causes())
        .zipSatisfy(
            List.of(
                "needs from, to and label",
                "range is empty",
                "label of item",
                "weight",
                "takes none",
                "event-retention is 0"),
            (cause, part) -> assertThat(cause).contains(part));
  }
}
