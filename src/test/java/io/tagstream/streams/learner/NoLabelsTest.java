package io.tagstream.streams.learner;

import static io.tagstream.streams.Samples.forModel;
import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.Samples.snips;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tagstream.avro.PredictedSpan;
import io.tagstream.avro.internal.CommandKind;
import io.tagstream.avro.internal.Reply;
import io.tagstream.data.Input;
import io.tagstream.io.AtomicFile;
import io.tagstream.io.Format;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.model.Models;
import io.tagstream.model.VectorTables;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.ExampleRecords;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.common.Commands;
import io.tagstream.streams.common.NewModel;
import io.tagstream.streams.common.Parts;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.tagger.TrafficSampler;
import io.tagstream.streams.tagger.WeightsProcessor;
import io.tagstream.vectors.WordIds;
import io.tagstream.vectors.WordVectorsBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Models that start from rules, unlabelled text or a user's vectors, through the topics. */
class NoLabelsTest extends LearnerAndTaggerCase {
  private static final String RULES =
      "- {label: EMAIL, builtin: email}\n- {label: GENRE, words: [jazz, play], strength: hint}";
  private static final String REQUEST = json("{'text':'mail a@b.example'}");

  private static String unlabelled(String example) {
    return json("{'unlabelled':true,") + example.substring(1);
  }

  private Reply upload(CommandKind kind, String model, AtomicFile.Content content) {
    String id = Commands.newId();
    Parts.Written written =
        Parts.write(
            content, (index, part, last) -> apps.run(Commands.part(id, model, index, part)));
    Reply reply = apps.run(Commands.afterParts(id, kind, model, written.parts())).get(0);
    apps.sync();
    return reply;
  }

  private Reply create(String model, Map<String, String> settings) {
    return upload(CommandKind.CREATE, model, NewModel.of(settings)::write);
  }

  /** Large enough for several parts. */
  private static VectorTables.Named ownTable() {
    Random random = new Random(1);
    WordVectorsBuilder builder = new WordVectorsBuilder();
    Stream.concat(
            Stream.of("play", "the", "in"), IntStream.range(0, 40_000).mapToObj(word -> "w" + word))
        .forEach(
            word ->
                builder.add(
                    word,
                    new float[] {
                      random.nextFloat(),
                      random.nextFloat(),
                      random.nextFloat(),
                      random.nextFloat(),
                      random.nextFloat(),
                      1,
                      2,
                      3
                    }));
    return VectorTables.share(builder.build());
  }

  private static Model offline(Map<String, String> settings, List<String> records) {
    Model model = new Model(ModelSettings.of(settings));
    records.forEach(
        record ->
            ExampleRecords.apply(
                Records.EXAMPLES.decode(record.getBytes(UTF_8)), model, model::learn));
    return model;
  }

  @Test
  void aModelWithRulesAnswersAtOnceAndCannotBeCreatedTwice() {
    assertThat(create(DEFAULT, Map.of("rules", RULES)).getError()).isNull();
    assertThat(apps.ask(REQUEST).getSpans())
        .extracting(PredictedSpan::getText, PredictedSpan::getFoundBy)
        .containsExactly(tuple("a@b.example", "rule"));
    assertThat(create(DEFAULT, Map.of()).getError()).contains("exists already");
    assertThat(apps.ask(REQUEST).getSpans()).hasSize(1);
  }

  @Test
  void aCreatedModelStartsFromTheServicesSettings() {
    reopen(Format.JSON, Map.of("seed", "7"));
    create(DEFAULT, Map.of("learner", "perceptron"));
    assertThat(apps.served(DEFAULT).getSettings())
        .containsEntry("seed", "7")
        .containsEntry("step", "1");
  }

  @Test
  void aModelWithNeitherLabelsNorRulesRefusesNoRequest() {
    apps.learn(List.of(unlabelled(snips(0, 1).get(0))));
    assertThat(apps.ask(REQUEST).getStatus()).isEqualTo(Predictions.NO_MODEL);
    assertThat(apps.models().snapshot(DEFAULT).labels()).isEmpty();
    assertThat(apps.tagger().written(Topic.DEAD_LETTERS)).isEmpty();
  }

  @Test
  void aGateDoesNotStopAModelThatHasNoLabelsYet() {
    apps.setGate(new ValidationGate(Models.snips(900, 920), 0.02));
    List<String> records =
        Stream.concat(snips(0, 5).stream().map(NoLabelsTest::unlabelled), snips(0, 1).stream())
            .toList();
    records.forEach(record -> apps.learn(List.of(record)));
    assertServes(DEFAULT, offline(Map.of(), records));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'unlabelled':true,'features':[{'a':1}]}",
        "{'unlabelled':true,'wordHashes':[[1],[-1]]}",
        "{'wordHashes':[[1]]}",
        "{'unlabelled':true,'source':'traffic','wordHashes':[[1]]}"
      })
  void aBadUnlabelledRecordOrTrafficForNoModelIsADeadLetter(String record) {
    apps.learn(List.of(json(record)));
    assertThat(apps.learner().written(Topic.DEAD_LETTERS)).hasSize(1);
    assertThat(apps.served(DEFAULT)).isNull();
  }

  @Test
  void restartRollbackExportAndImportKeepVectorsCountsAndRules() throws IOException {
    VectorTables.Named table = ownTable();
    Map<String, String> settings = Map.of("rules", RULES, "vectors", table.name());
    List<String> first =
        Stream.concat(snips(0, 150).stream().map(NoLabelsTest::unlabelled), snips(0, 10).stream())
            .toList();
    List<String> second =
        Stream.concat(
                snips(150, 300).stream().map(NoLabelsTest::unlabelled), snips(10, 15).stream())
            .toList();
    List<String> both = Stream.concat(first.stream(), second.stream()).toList();
    create(DEFAULT, settings);
    apps.learn(first);
    long earlier = apps.served(DEFAULT).getVersion();
    apps.restartLearner(TOPOLOGY);
    apps.learn(second);
    apps.run(Commands.barrier("restored", DEFAULT));
    apps.sync();
    assertServes(DEFAULT, offline(settings, both));

    apps.run(Commands.rollback(DEFAULT, earlier));
    apps.sync();
    assertServes(DEFAULT, offline(settings, first));

    ByteArrayOutputStream file = new ByteArrayOutputStream();
    apps.run(Commands.export(DEFAULT, true)).stream()
        .filter(reply -> reply.getPart() != null)
        .forEach(reply -> file.writeBytes(Protocol.bytes(reply.getPart())));
    assertThat((long) file.size()).isGreaterThan(table.table().bytes());
    upload(CommandKind.IMPORT, "copy", file::writeTo);
    apps.learn(second.stream().map(record -> forModel("copy", record)).toList());
    assertServes("copy", offline(settings, both));
  }

  @Test
  void aUsersTableTravelsOnceAndGoesWithItsLastModel() {
    VectorTables.Named table = ownTable();
    for (String model : List.of("one", "other")) {
      create(model, Map.of("vectors", table.name()));
      apps.learn(snips(0, 1).stream().map(record -> forModel(model, record)).toList());
    }
    long published =
        apps.learner().written(Topic.WEIGHTS).stream()
            .filter(part -> part.value() != null)
            .mapToLong(part -> part.value().length)
            .sum();
    long stored =
        apps.learner().store(ModelStore.NAME).values().stream()
            .mapToLong(value -> value.length)
            .sum();
    assertThat(List.of(published, stored))
        .allSatisfy(
            bytes ->
                assertThat(bytes).isBetween(table.table().bytes(), table.table().bytes() * 5 / 4));

    apps.run(Commands.delete("one"));
    apps.sync();
    assertThat(apps.tagger().store(WeightsProcessor.STORE).keySet())
        .anyMatch(key -> key.startsWith(table.name()));
    apps.run(Commands.delete("other"));
    apps.sync();
    assertThat(apps.tagger().store(WeightsProcessor.STORE).keySet())
        .noneMatch(key -> key.startsWith(table.name()));
    assertThat(apps.learner().store(ModelStore.NAME))
        .containsOnlyKeys("ledger/one", "ledger/other");
  }

  @Test
  void onlyAModelThatAsksForItHasItsTrafficSampled() {
    TrafficSampler sampler = apps.models().sampleTraffic();
    create("on", Map.of("traffic", "learn"));
    create("off", Map.of("rules", RULES));
    List.of("on", "off", "absent").forEach(model -> apps.ask(forModel(model, REQUEST)));
    TestRecord<byte[], byte[]> scoring = LearnerAndTagger.record(forModel("on", REQUEST));
    scoring.headers().add(Protocol.EVALUATION_HEADER, new byte[0]);
    apps.ask(scoring);
    Map<String, List<int[]>> taken = sampler.take(Instant.EPOCH);
    assertThat(taken).containsOnlyKeys("on");
    assertThat(taken.get("on")).containsExactly(WordIds.of(Input.ofText("mail a@b.example")));
  }
}
