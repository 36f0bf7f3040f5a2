package io.tagstream.streams.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tagstream.Released;
import io.tagstream.avro.ExampleRecord;
import io.tagstream.model.training.ModelFile;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The events application goes on from the released store and repartition topic. {@link Released}
 * says how to record a later release.
 */
class ReleasedEventsTest extends EventCase {
  @BeforeEach
  void upgrade() throws IOException {
    serve(3, ModelFile.load(Released.file("models/readings.model")));
    restart(
        "event-lag=2 event-example-length=4",
        Released.records("event-store.jsonl"),
        Released.CLOCK);
  }

  /** Each tagged event's index, id, label and confidence. */
  private List<String> decisions(String key) {
    return tagged(key).stream()
        .map(
            event ->
                "%s %s %s %s"
                    .formatted(
                        event.getIndex(), event.getId(), event.getLabel(), event.getConfidence()))
        .toList();
  }

  /** Each example's id, readings and labels. */
  private List<String> taught() {
    return examples().stream()
        .map(example -> example.getId() + " " + example.getFeatures() + " " + example.getLabels())
        .toList();
  }

  @Test
  void anOpenSessionAndItsOpenStretchGoOn() {
    send("pump", START + 6_000, 2);

    assertThat(decisions("pump"))
        .containsExactly("4 p4 low 0.684851348400116", "5 p5 low 0.6923245191574097");
    assertThat(taught())
        .containsExactly(
            "events-0-4-1600000004000 [{x=2.1}, {x=2.2}, {x=1.0}, {x=1.0}] [high, high, null, null]");
  }

  @Test
  void untaggedEventsAreFlushed() {
    pass(4);
    assertThat(decisions("pump")).isEmpty();

    pass(2);

    assertThat(decisions("pump"))
        .containsExactly("4 p4 low 0.643305242061615", "5 p5 low 0.6511188745498657");
    assertThat(labels("fan")).containsExactly("low", "low");
  }

  /** The stored clock has seen two events of an hour later, and moves with the third. */
  @Test
  void aSessionEndsByEventTime() {
    pass(1);
    assertThat(indices("pump")).isEmpty();

    send("fan", START + 60 * MINUTE + 2_000, 1);
    pass(1);

    assertThat(indices("pump")).containsExactly(4L, 5L);
    assertThat(taught())
        .containsExactly("events-0-4-1600000004000 [{x=2.1}, {x=2.2}] [high, high]");
  }

  @Test
  void aStoredStretchCanBeLabelled() {
    labelSecondAndThirdEvents();

    assertThat(taught())
        .containsExactly(
            "events-0-0-1600000000000 [{x=1.0}, {x=1.2}, {x=2.9}, {x=3.1}] [null, low, low, null]");
  }

  @Test
  void aStoredStretchExpires() {
    long before = stored("pump");

    events.advance(Duration.ofDays(1));
    labelSecondAndThirdEvents();

    assertThat(taught()).isEmpty();
    assertThat(List.of(before, stored("pump"))).containsExactly(13L, 12L);
  }

  private void labelSecondAndThirdEvents() {
    pipe(
        Topic.FEEDBACK,
        null,
        "{'key':'pump','from':%d,'to':%d,'label':'low'}",
        START + 1_000,
        START + 3_000);
  }

  @Test
  void aPendingRangeLabelsEventsThatArriveAfterIt() {
    send("valve", START, 4);
    pass(31);

    assertThat(examples())
        .extracting(
            example -> example.getLabels().toString(),
            ExampleRecord::getWeight,
            ExampleRecord::getSource)
        .containsExactly(tuple("[high, high, null, null]", 0.5, "operator"));
    assertThat(causes()).isEmpty();
  }

  @Test
  void aPendingRangeTimesOut() {
    pass(20);
    assertThat(causes()).isEmpty();

    pass(11);

    assertThat(events.written(Topic.DEAD_LETTERS))
        .map(letter -> new String(letter.value(), UTF_8))
        .containsExactly(
            Samples.json(
                "{'key':'valve','from':%d,'to':%d,'label':'high','weight':0.5,'source':'operator'}",
                START, START + 2_000));
    assertThat(stored("valve")).isZero();
  }

  @Test
  void recordsInFlightAreProcessed() throws IOException {
    events.pipeRepartitioned("by-sequence", Released.records("by-sequence-topic.jsonl"));

    assertThat(decisions("pump")).containsExactly("4 p4 low 0.6773734092712402");
    assertThat(taught())
        .containsExactly(
            "events-0-0-1600000000000 [{x=1.0}, {x=1.2}, {x=2.9}, {x=3.1}] [low, low, null, null]");
  }
}
