package io.tagstream.streams;

import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.io.Binary;
import io.tagstream.io.Format;
import io.tagstream.streams.common.Observer;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.events.EventTopology;
import io.tagstream.streams.feedback.FeedbackTopology;
import io.tagstream.streams.learner.LearnerAndTagger;
import io.tagstream.streams.learner.LearnerAndTaggerCase;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

/** Records with a schema registry's framing, in the writers' own schemas. */
class FramingTest extends LearnerAndTaggerCase {
  private static final String EXAMPLE =
      "{'type':'record','name':'Theirs','fields':[{'name':'raw','type':'bytes'},"
          + "{'name':'tokens','type':{'type':'array','items':'string'}},"
          + "{'name':'labels','type':{'type':'array','items':{'type':'enum','name':'L','symbols':['O','CITY']}}},"
          + "{'name':'weight','type':['null','float']}]}";
  private static final String REQUEST =
      "{'type':'record','name':'Ask','fields':[{'name':'text','type':'string'},{'name':'id','type':'string'}]}";

  private final MemoryRegistry registry = new MemoryRegistry();

  private TopologyContext topology(Format format) {
    return LearnerAndTagger.topology(format, Map.of()).with(registry, Observer.NONE);
  }

  private void reopen(Format format) {
    apps.close();
    apps = new LearnerAndTagger(dir, topology(format));
  }

  private byte[] example(String labels) throws IOException {
    return registry.write(
        EXAMPLE, "{'raw':'x','tokens':['to','Oslo'],'labels':" + labels + ",'weight':{'float':2}}");
  }

  @Test
  void theJournalIsLearnedAgainWithoutTheRegistry() throws IOException {
    reopen(Format.JSON);
    for (int i = 0; i < 3; i++) {
      apps.learner().pipe(Topic.EXAMPLES, new TestRecord<>(null, example("['O','CITY']")));
    }

    apps.restartLearner(TOPOLOGY);
    apps.sync();

    assertServes(
        DEFAULT,
        Samples.offline(
            Collections.nCopies(
                3, json("{'tokens':['to','Oslo'],'labels':['O','CITY'],'weight':2}"))));
  }

  @Test
  void aDeadLetterKeepsItsFraming() throws IOException {
    reopen(Format.JSON);
    byte[] good = example("['O','CITY']");
    String endless = "{'type':'record','name':'E','fields':[{'name':'e','type':'E'}]}";
    String nulls = "{'type':'array','items':'null'}";
    Map<String, byte[]> bad =
        Map.of(
            "2 tokens but 1 labels", example("['O']"),
            "no schema 77", MemoryRegistry.frame(77, new byte[1]),
            "cut short", Arrays.copyOf(good, good.length - 1),
            "framing is cut short", new byte[3],
            "records within each other",
                MemoryRegistry.frame(registry.id("e", MemoryRegistry.parse(endless)), new byte[0]),
            "too many items",
                MemoryRegistry.frame(
                    registry.id("n", MemoryRegistry.parse(nulls)),
                    Binary.bytes(out -> out.writeLong(1L << 30))));

    bad.forEach(
        (cause, value) -> {
          apps.learner().pipe(Topic.EXAMPLES, new TestRecord<>(null, value));
          apps.sync();
          TestRecord<byte[], byte[]> letter = last(apps.learner().written(Topic.DEAD_LETTERS));
          assertThat(letter.value()).isEqualTo(value);
          assertThat(Protocol.header(letter.headers(), Protocol.CAUSE_HEADER)).contains(cause);
        });
    assertThat(apps.served(DEFAULT)).isNull();
  }

  @Test
  void outputsAreFramedUnderTheirTopicsSubjects() throws IOException {
    reopen(Format.REGISTRY);
    apps.learn(List.of(json("{'tokens':['to','Oslo'],'labels':['O','CITY']}")));

    for (byte[] request :
        List.of(
            registry.write(REQUEST, "{'text':'to Oslo','id':'7'}"),
            MemoryRegistry.frame(
                MemoryRegistry.JSON_SCHEMA, json("{'text':'to Oslo','id':'7'}").getBytes(UTF_8)))) {
      GenericRecord reply =
          (GenericRecord) registry.read(apps.ask(new TestRecord<>(null, request)).value());
      assertThat(reply.get("id") + " " + reply.get("labels")).isEqualTo("7 [O, CITY]");
    }
    assertThat(
            ((GenericRecord) registry.read(last(apps.learner().written(Topic.METRICS)).value()))
                .get("examples"))
        .isEqualTo(1L);
    assertThat(registry.subjects.get("predictions")).isEqualTo(PredictionRecord.getClassSchema());
  }

  @Test
  void framedFeedbackFindsItsFramedRequest() throws IOException {
    String feedback =
        "{'type':'record','name':'F','fields':[{'name':'id','type':'string'},{'name':'labels','type':{'type':'array','items':'string'}}]}";
    try (Application joiner =
        new Application(FeedbackTopology.of(topology(Format.JSON)), dir.resolve("joiner"))) {
      joiner.pipe(
          Topic.FEEDBACK,
          new TestRecord<>(null, registry.write(feedback, "{'id':'7','labels':['O','CITY']}")));
      joiner.pipe(
          Topic.REQUESTS,
          new TestRecord<>(null, registry.write(REQUEST, "{'text':'to Oslo','id':'7'}")));

      assertThat(new String(last(joiner.written(Topic.EXAMPLES)).value(), UTF_8))
          .contains("to Oslo", "CITY");
    }
  }

  @Test
  void aFramedEventIsTaggedAndFramed() throws IOException {
    reopen(Format.JSON);
    apps.learn(List.of(json("{'tokens':['hot'],'labels':['ALARM']}")));
    String event = "{'type':'record','name':'E','fields':[{'name':'token','type':'string'}]}";
    try (Application events =
        new Application(
            EventTopology.of(topology(Format.REGISTRY), apps.models()), dir.resolve("events"))) {
      events.pipe(
          Topic.EVENTS, new TestRecord<>(new byte[1], registry.write(event, "{'token':'hot'}")));
      events.advance(Duration.ofMinutes(1));

      assertThat(
              ((GenericRecord) registry.read(last(events.written(Topic.TAGGED_EVENTS)).value()))
                  .get("label"))
          .hasToString("ALARM");
    }
  }
}
