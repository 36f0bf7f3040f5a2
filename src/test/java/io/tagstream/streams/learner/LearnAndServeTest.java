package io.tagstream.streams.learner;

import static io.tagstream.streams.Samples.forModel;
import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.Samples.offline;
import static io.tagstream.streams.Samples.snips;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tagstream.avro.Confusion;
import io.tagstream.avro.LabelCounts;
import io.tagstream.avro.MetricRecord;
import io.tagstream.avro.PredictedSpan;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.Reply;
import io.tagstream.io.Format;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.model.settings.Algorithm;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LearnAndServeTest extends LearnerAndTaggerCase {
  private static final String EXAMPLE =
      json("{'text':'🎷 fly to Oslo','spans':[{'start':9,'end':13,'label':'city'}]}");
  private static final String REQUEST = json("{'id':'r1','text':'🎷 fly to Oslo','other':[1]}");

  @Test
  void servesWhatItLearned() {
    apps.learn(Collections.nCopies(5, EXAMPLE));

    PredictionRecord reply = apps.ask(REQUEST);

    assertThat(reply.getStatus()).isEqualTo("ok");
    assertThat(reply.getId()).isEqualTo("r1");
    assertThat(reply.getModel()).isEqualTo(DEFAULT);
    assertThat(reply.getVersion()).isEqualTo(apps.served(DEFAULT).getVersion());
    assertThat(reply.getLabels()).containsExactly("O", "O", "O", "B-city");
    assertThat(reply.getSpans())
        .extracting(PredictedSpan::getText, PredictedSpan::getStart, PredictedSpan::getEnd)
        .containsExactly(tuple("Oslo", 9, 13));
  }

  @ParameterizedTest
  @EnumSource
  void everyLearnerServesTheOfflineModelAtEveryVersion(Algorithm algorithm) {
    Map<String, String> settings = Map.of("learner", algorithm.title());
    reopen(Format.JSON, settings);
    Model expected = new Model(ModelSettings.of(settings));
    byte[] request =
        json("{'text':'play jazz in Oslo','nbest':2,'marginals':true}").getBytes(UTF_8);

    for (int from = 0; from < 60; from += 20) {
      apps.learn(snips(from, from + 20));
      Samples.learn(expected, snips(from, from + 20));
      byte[] reply = apps.ask(new TestRecord<>(null, request)).value();

      assertServes(DEFAULT, expected);
      assertThat(Predictions.CODEC.decode(reply).getLabels())
          .isEqualTo(
              expected
                  .predictor()
                  .predict(Records.request(Records.REQUESTS.decode(request)))
                  .labels());
    }
  }

  @Test
  void takesAvroAndJsonOnOneTopic() {
    for (String example : snips(0, 10)) {
      byte[] avro = Records.EXAMPLES.encode(Records.EXAMPLES.decode(example.getBytes(UTF_8)));
      apps.learner().pipe(Topic.EXAMPLES, new TestRecord<>(null, avro));
    }
    apps.learn(snips(10, 20));
    byte[] avro = Records.REQUESTS.encode(Records.REQUESTS.decode(REQUEST.getBytes(UTF_8)));

    assertServes(DEFAULT, offline(snips(0, 20)));
    assertThat(apps.ask(new TestRecord<>(null, avro)).value())
        .isEqualTo(apps.ask(LearnerAndTagger.record(REQUEST)).value())
        .asString(UTF_8)
        .contains(json("'id':'r1'"), json("'status':'ok'"));
  }

  @Test
  void writesAvroThatAvroItselfReads() throws IOException {
    reopen(Format.AVRO, Map.of());
    apps.learn(List.of(EXAMPLE));

    byte[] reply = apps.ask(LearnerAndTagger.record(REQUEST)).value();
    byte[] metric = last(apps.learner().written(Topic.METRICS)).value();

    assertThat(PredictionRecord.getDecoder().decode(reply).getTokens()).hasSize(4);
    assertThat(MetricRecord.getDecoder().decode(metric).getItems()).isEqualTo(4);
  }

  @Test
  void everyKindOfReplyHasTheRequestsKeyAndHeaders() {
    apps.learn(List.of(EXAMPLE));

    for (String value : List.of(REQUEST, forModel("absent", REQUEST), "rubbish")) {
      TestRecord<byte[], byte[]> request =
          new TestRecord<>(new byte[] {-1, 0}, value.getBytes(UTF_8));
      request.headers().add("trace", new byte[] {1}).add("trace", null);
      TestRecord<byte[], byte[]> reply = apps.ask(request);

      assertThat(reply.key()).isEqualTo(request.key());
      assertThat(reply.headers()).hasSize(2).isEqualTo(request.headers());
    }
  }

  @Test
  void anEmptyInputGetsEmptyLists() {
    apps.learn(List.of(EXAMPLE));

    PredictionRecord reply = apps.ask(json("{'text':''}"));

    assertThat(reply.getStatus()).isEqualTo("ok");
    assertThat(List.of(reply.getTokens(), reply.getLabels(), reply.getSpans()))
        .allMatch(List::isEmpty);
  }

  @Test
  void aModelThatKnowsNoLabelYetStillReplies() {
    apps.learn(List.of(json("{'tokens':[],'labels':[]}")));

    assertThat(apps.ask(REQUEST).getId()).isEqualTo("r1");
  }

  @Test
  void anUnknownModelIsNoDeadLetter() {
    PredictionRecord reply = apps.ask(forModel("absent", REQUEST));

    assertThat(reply.getStatus()).isEqualTo("no_model");
    assertThat(reply.getError()).contains("'absent'");
    assertThat(reply.getId()).isEqualTo("r1");
    assertThat(apps.tagger().written(Topic.DEAD_LETTERS)).isEmpty();
  }

  @Test
  void interleavedModelsStayApart() {
    List<String> names = List.of("a", "a-b", "a.b", "a0", "ledger");
    apps.learn(
        IntStream.range(0, 50)
            .mapToObj(i -> forModel(names.get(i % 5), Samples.SNIPS.get(i % 5 * 10 + i / 5)))
            .toList());

    for (int i = 0; i < names.size(); i++) {
      assertServes(names.get(i), offline(snips(10 * i, 10 * i + 10)));
    }
    assertThat(apps.run(LearnerAndTagger.command(CommandKind.LIST, "")))
        .filteredOn(reply -> reply.getModel() != null)
        .extracting(reply -> reply.getModel().getName())
        .isEqualTo(names);
  }

  @Test
  void metricsCoverEveryExampleOnce() {
    apps.learn(snips(0, 600));
    apps.learn(snips(600, 620));

    long covered = 0;
    for (MetricRecord metric : apps.metrics()) {
      covered += metric.getWindow();
      assertThat(metric.getExamples()).isEqualTo(covered);
      assertThat(metric.getWindow()).isBetween(1, 500);
    }
    assertThat(covered).isEqualTo(620);
  }

  @Test
  void anExampleIsScoredBeforeItIsLearned() {
    reopen(Format.JSON, Map.of("learner", "perceptron", "averaging", "none"));

    for (String label : List.of("A", "B", "B")) {
      apps.learn(List.of(json("{'tokens':['x'],'labels':['%s']}", label)));
    }

    assertThat(apps.metrics()).extracting(MetricRecord::getAccuracy).containsExactly(0., 0., 1.);
  }

  @Test
  void aBarrierIsAnsweredWithTheVersionThatHoldsAllBeforeIt() {
    apps.send(snips(0, 5));
    TestRecord<byte[], byte[]> barrier = new TestRecord<>(DEFAULT.getBytes(UTF_8), null);
    barrier.headers().add(Protocol.BARRIER_HEADER, "b1".getBytes(UTF_8));

    apps.learner().pipe(Topic.EXAMPLES, barrier);
    apps.deliver(apps.learner().written(Topic.WEIGHTS));

    Reply reply = Protocol.REPLIES.decode(last(apps.learner().written(Topic.REPLIES)).value());
    assertThat(reply.getId()).isEqualTo("b1");
    assertThat(reply.getVersion()).isEqualTo(apps.served(DEFAULT).getVersion());
    assertServes(DEFAULT, offline(snips(0, 5)));
  }

  @Test
  void anIdleLearnerPublishesNothing() {
    apps.learn(snips(0, 5));

    assertThat(apps.publish()).isEmpty();
  }

  @Test
  void aWindowTellsItsLabelsAndWhatWasTakenForWhat() {
    String example = "{'tokens':['New','York','now'],'labels':['B-%s','I-%1$s','O']}";
    apps.learn(Collections.nCopies(3, Samples.json(example, "CITY")));

    apps.learn(List.of(Samples.json(example, "STATE")));

    MetricRecord window = LearnerAndTagger.last(apps.metrics());
    assertThat(window.getLabels())
        .containsExactly(new LabelCounts("STATE", 1L, 0L, 0L), new LabelCounts("CITY", 0L, 1L, 0L));
    assertThat(window.getConfusions()).containsExactly(new Confusion("STATE", "CITY", 2L));
  }
}
