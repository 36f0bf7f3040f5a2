package io.tagstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.io.Records;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.streams.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryTest {
  private static final String TEXT = "Play some jazz by Miles Davis";

  private static void teach(Trainer trainer, List<String> examples) {
    examples.forEach(example -> trainer.learn(Records.EXAMPLES.decode(example.getBytes(UTF_8))));
  }

  @Test
  void itLearnsTheServicesBitsThroughTaggersAndFiles(@TempDir Path dir) throws IOException {
    Model expected = new Model(ModelSettings.of(Map.of()));
    Samples.snips(0, 60)
        .forEach(
            example ->
                expected.learn(Records.example(Records.EXAMPLES.decode(example.getBytes(UTF_8)))));
    Trainer first = Trainer.create();
    teach(first, Samples.snips(0, 20));
    first.tagger();
    teach(first, Samples.snips(20, 40));
    first.save(dir.resolve("model"));
    assertThat(SequenceTagger.load(dir.resolve("model")).tag(TEXT))
        .isEqualTo(first.tagger().tag(TEXT));

    Trainer second = Trainer.load(dir.resolve("model"));
    teach(second, Samples.snips(40, 60));

    assertThat(second.checksum()).isEqualTo(expected.summary().checksum());
  }

  @Test
  void aTaggerGivesManyThreadsOneAnswerWhileLearningGoesOn() {
    Trainer trainer = Trainer.create();
    teach(trainer, Samples.snips(0, 50));
    SequenceTagger tagger = trainer.tagger();
    PredictionRecord expected = tagger.tag(TEXT);

    List<CompletableFuture<Long>> matches =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () ->
                            Stream.generate(() -> tagger.tag(TEXT))
                                .limit(200)
                                .filter(expected::equals)
                                .count(),
                        work -> new Thread(work).start()))
            .limit(4)
            .toList();
    teach(trainer, Samples.snips(50, 100));

    assertThat(matches).map(CompletableFuture::join).containsOnly(200L);
    assertThat(trainer.tagger().tag(TEXT)).isNotEqualTo(expected);
  }

  @Test
  void mistakesAreToldInTheApisOwnTerms(@TempDir Path dir) throws IOException {
    Trainer trainer = Trainer.create();
    Path junk = Files.writeString(dir.resolve("junk"), "junk");

    assertThatThrownBy(() -> Trainer.create(Map.of("lerner", "crf")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("'learner'");
    assertThatThrownBy(() -> trainer.learn(List.of("a"), List.of()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("1 tokens but 0 labels");
    assertThatThrownBy(() -> SequenceTagger.load(junk))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("not a tagstream model");
    assertThat(trainer.tagger().tag(TEXT).getError()).contains("not learned any label");
  }

  @Test
  void aTrainersTaggerGivesSpansAloneWithoutMadeUpConfidences() {
    Trainer trainer = Trainer.create();
    trainer.learn(List.of("to", "Oslo"), List.of("O", "B-CITY"));
    RequestRecord request = new RequestRecord();
    request.setText("to Oslo");
    request.setSpansOnly(true);

    PredictionRecord reply = trainer.tagger().tag(request);

    assertThat(reply.getConfidence()).isNull();
    assertThat(reply.getLabels()).isNull();
    assertThat(reply.getSpans()).hasSize(1);
    assertThat(reply.getSpans().get(0).getConfidence()).isNaN();
  }
}
