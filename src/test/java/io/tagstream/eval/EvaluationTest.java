package io.tagstream.eval;

import static io.tagstream.data.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tagstream.data.Chunk;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvaluationTest {
  private static final Path CONLLEVAL = Path.of("../shared/data/conlleval");

  private static Example gold(String labels, List<String> covers) {
    return new Example(
        Input.ofTokens(Collections.nCopies(words(labels).size(), "word")),
        words(labels),
        covers,
        1);
  }

  @ParameterizedTest
  @CsvSource({
    "B-a I-a O B-b, B-a I-a O B-b, , 2, 2, 2, 1",
    "B-a I-a O B-b, B-a O O B-a, , 2, 2, 0, 0.5",
    "B-a I-a O B-b, I-a I-a O I-b, , 2, 2, 2, 0.5",
    "B-a I-a, B-a B-a, , 1, 2, 0, 0.5",
    "B-a O, '', , 1, 0, 0, 0",
    "B-a ? O, B-a B-b B-b, , 1, 2, 1, 0.5",
    "B-a O O O, B-a B-b I-b B-a, a, 1, 2, 1, 0.75",
    "N V O O, N N V O, , 2, 3, 1, 0.5",
    "O, O, , 0, 0, 0, 1"
  })
  void countsSpansOrElseItems(
      String labels,
      String predicted,
      String covers,
      int gold,
      int found,
      int correct,
      double accuracy) {
    Evaluation scores = new Evaluation();
    scores.add(gold(labels, covers == null ? null : words(covers)), words(predicted));
    assertThat(scores.total()).isEqualTo(new Counts(gold, found, correct));
    assertThat(scores.accuracy()).isEqualTo(accuracy);
  }

  @Test
  void countsTheSameSpansAsChunksDo() {
    List<String> names = List.of("O", "B-a", "I-a", "E-a", "S-a", "B-b", "I-b", "B", "I", "other");
    Random random = new Random(1);
    Supplier<List<String>> labels =
        () -> random.ints(4, 0, names.size()).mapToObj(names::get).toList();
    Input input = Input.ofTokens(List.of("w", "x", "y", "z"));
    for (int trial = 0; trial < 3_000; trial++) {
      Example gold = new Example(input, new ArrayList<>(labels.get()));
      List<String> predicted = labels.get();
      Evaluation scores = new Evaluation();

      scores.add(gold, predicted);

      List<Chunk> found = new Example(input, new ArrayList<>(predicted)).spans();
      long correct = found.stream().filter(gold.spans()::contains).count();
      if (scores.countsSpans()) {
        assertThat(scores.total())
            .as("%s as %s", gold.labels(), predicted)
            .isEqualTo(new Counts(gold.spans().size(), found.size(), correct));
      }
    }
  }

  @Test
  void aThresholdLeaksASpanByItsLeastProbableWord() {
    Input input = Input.ofTokens(List.of("to", "Bo", "-", "Li", "Oslo", "unknown"));
    Example gold =
        new Example(input, Arrays.asList("O", "B-name", "I-name", "I-name", "B-city", null));
    ThresholdTable table = new ThresholdTable();

    table.add(gold, new double[] {0.05, 0.9, 0, 0.2, 0.5, 1});

    assertThat(table.text().lines().map(row -> row.strip().replaceAll(" +", " ")))
        .contains(
            "0.05 0.00 80.00 100.00",
            "0.2 0.00 100.00 80.00",
            "0.3 50.00 100.00 60.00",
            "0.8 100.00 100.00 20.00");
  }

  @Test
  void reportsForPeopleAndPrograms() {
    Evaluation scores = new Evaluation();
    scores.add(gold("B-a O O O", null), words("B-a B-a B-b B-b"));
    assertThat(EvaluationReport.fields(scores))
        .containsAllEntriesOf(
            Map.of("accuracy", 0.25, "precision", 0.25, "recall", 1.0, "f1", 0.4));
    assertThat(EvaluationReport.table(scores)).containsPattern("a +50.00 +100.00 +66.67 +1 +2 +1");
    assertThat(EvaluationReport.fields(new Evaluation())).containsEntry("f1", 0.0);
  }

  @Test
  void reproducesConlleval() throws IOException {
    assumeTrue(Files.isDirectory(CONLLEVAL), "conlleval's fixture is not in " + CONLLEVAL);
    Evaluation scores = new Evaluation();
    for (String sentence : Files.readString(CONLLEVAL.resolve("output.txt")).split("\n\\s*\n")) {
      List<String[]> rows = sentence.lines().map(line -> line.split(" ")).toList();
      scores.add(
          gold(rows.stream().map(row -> row[2]).collect(Collectors.joining(" ")), null),
          rows.stream().map(row -> row[3]).toList());
    }
    Counts total = scores.total();
    StringBuilder result =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                "processed %d tokens with %d phrases; found: %d phrases; correct: %d. accuracy: %.2f%%; %s",
                scores.items(),
                total.gold(),
                total.found(),
                total.correct(),
                100 * scores.accuracy(),
                percentages(total)));
    scores
        .byType()
        .forEach(
            (type, counts) ->
                result.append(type + ": " + percentages(counts) + counts.found() + " "));
    assertThat(result.toString())
        .isEqualToNormalizingWhitespace(Files.readString(CONLLEVAL.resolve("result.txt")));
  }

  private static String percentages(Counts counts) {
    return String.format(
        Locale.ROOT,
        "precision: %.2f%%; recall: %.2f%%; FB1: %.2f ",
        100 * counts.precision(),
        100 * counts.recall(),
        100 * counts.f1());
  }
}
