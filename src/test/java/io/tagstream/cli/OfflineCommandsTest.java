package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.Samples.snips;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class OfflineCommandsTest extends CommandCase {
  private static double f1(Path corpus, Path model) {
    return tagstream("eval", corpus, "--model-file", model, "--json").json().get("f1").asDouble();
  }

  @Test
  void aTrainedModelScoresOnUnseenSentences() throws IOException {
    Path model = train(corpus(snips(0, 800)));
    Path test = corpus(snips(800, 1000));

    assertThat(f1(test, model)).isBetween(0.6, 1.0);
    assertThat(tagstream("eval", test, "--model-file", model).ok()).contains("playlist");
  }

  @Test
  void trainingResumedWithFromEqualsOneRun() throws IOException {
    Path first = corpus(snips(0, 50));
    Path second = corpus(snips(50, 100));

    assertThat(checksum(train(corpus(snips(0, 100)))))
        .isEqualTo(checksum(train(second, "--from", train(first))))
        .isEqualTo(checksum(train(first, second)))
        .isNotEqualTo(checksum(train(second, first)));
  }

  @Test
  void aGzippedCorpusGivesTheSameModel() throws IOException {
    Path plain = corpus(snips(0, 20));
    Path zipped = dir.resolve("corpus.jsonl.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
      Files.copy(plain, out);
    }

    assertThat(checksum(train(zipped))).isEqualTo(checksum(train(plain)));
  }

  @Test
  void moreEpochsFitBetterAndRepeatably() throws IOException {
    Path corpus = corpus(snips(0, 100));
    Path five = train(corpus, "--learner", "perceptron", "--epochs", 5);

    assertThat(f1(corpus, five))
        .isGreaterThan(f1(corpus, train(corpus, "--learner", "perceptron")));
    assertThat(checksum(five))
        .isEqualTo(checksum(train(corpus, "--learner", "perceptron", "--epochs", 5)));
  }

  @Test
  void lbfgsFitsItsCorpus() throws IOException {
    Path corpus = corpus(snips(0, 40));
    Path model = train(corpus, "--solver", "lbfgs", "--epochs", 20);

    assertThat(f1(corpus, model)).isGreaterThan(0.95);
    assertThat(checksum(model)).isNotEqualTo(checksum(train(corpus)));
  }

  @Test
  void theChunkingConfigurationGeneralisesByPartOfSpeech() throws IOException {
    Path known =
        write(
            "known.txt",
            List.of(
                "the DT B-NP",
                "cat NN I-NP",
                "sat VBD B-VP",
                "",
                "ran VBD B-VP",
                "one DT B-NP",
                "dog NN I-NP"));
    Path unseen = write("unseen.txt", List.of("sang VBD B-VP", "a DT B-NP", "bird NN I-NP"));

    Path model = train(known, "--config", "topology/chunking.yaml", "--epochs", 5);

    assertThat(f1(unseen, model)).isEqualTo(1);
  }

  @Test
  void optionsWinOverSetWhichWinsOverTheFile() throws IOException {
    Path yaml = write("my.yaml", List.of("learner: hmm", "seed: 1", "models: {m: {horizon: 9}}"));
    Object[] settings = {"--set", "learner=memm", "--set", "seed=2", "--config", yaml};

    Path model = train(corpus(snips(0, 3)), "--learner", "subgradient", settings, "--model", "m");

    JsonNode shown = show(model).json().get("settings");
    assertThat(List.of("learner", "seed", "horizon"))
        .map(name -> shown.get(name).asText())
        .containsExactly("subgradient", "2", "9");
  }

  @Test
  void showDescribesAModelFile() throws IOException {
    Path model = train(corpus(List.of(json("{'tokens':['a','b'],'labels':['X','Ý']}"))));

    JsonNode shown = show(model).json();

    assertThat(shown.fieldNames())
        .toIterable()
        .contains("name", "learner", "examples", "labels", "features", "checksum")
        .doesNotContain("version");
    assertThat(shown.get("examples").asInt()).isEqualTo(1);
    assertThat(tagstream("model", "show", "--model-file", model).ok())
        .contains("X, Ý", checksum(model));
  }

  @Test
  void tagAnswersInInputOrder() throws IOException {
    Path model = train(corpus(snips(0, 20)));
    List<String> ids = IntStream.range(0, 5_000).mapToObj(Integer::toString).toList();
    Path requests =
        corpus(ids.stream().map(id -> json("{'id':'%s','text':'play it'}", id)).toList());

    assertThat(tagstream("tag", requests, "--model-file", model).jsonLines())
        .map(reply -> reply.get("id").asText())
        .isEqualTo(ids);
  }

  @Test
  void tagTakesATextAndWhatIsAskedOfIt() throws IOException {
    Object[] wanted = {"--nbest", 3, "--marginals", "--explain"};
    Path model = train(corpus(snips(0, 20)));

    JsonNode reply = tagstream("tag", "--text", "play Björk", "--model-file", model, wanted).json();

    assertThat(reply.get("tokens")).map(JsonNode::asText).containsExactly("play", "Björk");
    assertThat(reply.get("alternatives")).hasSize(3);
    assertThat(reply.get("marginals")).hasSize(2);
    assertThat(reply.get("explanations")).hasSize(2);
  }

  @Test
  void spansAloneAreTheSameSpansWithoutTheRest() throws IOException {
    Path file = corpus(snips(0, 20));
    Object[] tag = {"tag", "--text", "play Björk on Spotify", "--model-file", train(file)};

    JsonNode whole = tagstream(tag).json();
    JsonNode alone = tagstream(tag, "--spans-only").json();

    whole.get("spans").forEach(span -> ((ObjectNode) span).remove("confidence"));
    assertThat(alone.get("spans")).isNotEmpty().isEqualTo(whole.get("spans"));
    assertThat(List.of("tokens", "labels", "confidence")).noneMatch(alone::has);
  }

  @Test
  void conllevalColumnsAreScoredWithoutAModel() throws IOException {
    Path file =
        write("out.txt", List.of("a B-NP B-NP", "b I-NP B-NP", "c B-VP B-VP", "", "d O B-NP"));

    JsonNode report = tagstream("eval", file, "--conlleval", "--json").json();

    assertThat(List.of("accuracy", "precision", "recall"))
        .map(name -> report.get(name).asDouble())
        .containsExactly(0.5, 0.25, 0.5);
  }

  @Test
  void aBadRecordIsNamedByFileAndLineAndTheRestGoesOn() throws IOException {
    String good = snips(0, 1).get(0);
    Path file = corpus(List.of(good, json("{'tokens':['a'],'columns':[[]]}"), good));
    Path model = dir.resolve("model");
    String cause = file + ", line 2: 1 tokens but 0 values";

    Outcome trained = tagstream("train", file, "--out", model);
    Outcome tagged = tagstream("tag", file, "--model-file", model);
    Outcome scored = tagstream("eval", file, "--model-file", model, "--json");

    List.of(trained, tagged, scored).forEach(outcome -> outcome.assertFailsInOneLine(cause));
    assertThat(trained.out()).startsWith("2 learned, 1 refused");
    assertThat(tagged.jsonLines())
        .map(reply -> reply.get("status").asText())
        .containsExactly("ok", "error", "ok");
    assertThat(scored.jsonLines().get(0).get("sequences").asInt()).isEqualTo(2);
  }

  @Test
  void everyReaderRefusesAnUnusableModelFileByName() throws IOException {
    Path corpus = corpus(snips(0, 5));
    byte[] whole = Files.readAllBytes(train(corpus));
    byte[] flipped = whole.clone();
    flipped[whole.length / 2] ^= 1;

    for (Path model :
        List.of(
            Files.write(dir.resolve("flipped"), flipped),
            Files.write(dir.resolve("cut"), Arrays.copyOf(whole, whole.length / 2)),
            Files.write(dir.resolve("empty"), new byte[0]),
            dir.resolve("absent"),
            corpus)) {
      String name = model + ": ";
      show(model).assertFailsInOneLine(name);
      tagstream("tag", corpus, "--model-file", model).assertFailsInOneLine(name);
      tagstream("eval", corpus, "--model-file", model).assertFailsInOneLine(name);
      tagstream("train", corpus, "--from", model, "--out", dir.resolve("out"))
          .assertFailsInOneLine(name);
    }
  }

  @Test
  void aFailedTrainingSaysWhyAndWritesNothing() throws IOException {
    Path corpus = corpus(snips(0, 5));
    Path out = dir.resolve("out");
    Object[] train = {"train", "--out", out};
    Path template = write("bad.template", List.of("B", "U:%x[0]"));

    tagstream(train, dir.resolve("absent")).assertFailsInOneLine("absent: no such file");
    tagstream(train, dir).assertFailsInOneLine(dir.toString());
    tagstream(train, corpus(List.of())).assertFailsInOneLine("no example");
    tagstream(train, corpus, "--config", dir).assertFailsInOneLine(dir.toString());
    tagstream(train, corpus, "--template", template).assertFailsInOneLine("bad.template", "line 2");
    tagstream(train, corpus, "--set", "models.m.template=" + template)
        .assertFailsInOneLine("bad.template", "line 2");
    tagstream(train, corpus, "--solver", "lbfgs", "--learner", "hmm").assertFailsInOneLine("crf");
    tagstream(train, corpus, "--from", train(corpus), "--set", "features=basic")
        .assertFailsInOneLine("setting features cannot change");
    tagstream("train", corpus, "--out", out.resolve("model")).assertFailsInOneLine("cannot write");
    assertThat(out).doesNotExist();
  }
}
