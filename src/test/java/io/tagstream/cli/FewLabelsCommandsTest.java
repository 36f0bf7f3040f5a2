package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.Samples.snips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class FewLabelsCommandsTest extends CommandCase {
  @Test
  void evalCountsASpanWithAVisibleLetterOrDigitAsLeaked() throws IOException {
    write("names.txt", List.of("Ann", "Bo"));
    Path rules = write("rules.yaml", List.of("rules:", "  - {label: OTHER, words: names.txt}"));
    Path model = train(corpus(List.of()), "--set", "rules=" + rules);
    Path gold =
        corpus(
            List.of(
                json(
                    "{'text':'ask Ann Lee or Bo!','spans':[{'text':'Ann Lee','label':'P'},{'text':'Bo!','label':'P'}]}"),
                json(
                    "{'text':'Ann, Cy','spans':[{'text':'Ann','label':'P'},{'text':'Cy','label':'P'}]}")));
    assertThat(
            tagstream("eval", gold, "--model-file", model, "--json")
                .json()
                .get("leaked")
                .asDouble())
        .isEqualTo(0.5);
  }

  @Test
  void eachRowOfTheTableIsWhatThatThresholdLeaks() throws IOException {
    Path model = train(corpus(snips(0, 20)));
    Path gold = corpus(snips(100, 200));
    List<String[]> rows =
        tagstream("eval", gold, "--model-file", model)
            .ok()
            .lines()
            .dropWhile(line -> !line.startsWith("threshold"))
            .filter(line -> line.strip().startsWith("0."))
            .map(line -> line.strip().split(" +"))
            .toList();
    assertThat(rows).extracting(row -> Double.parseDouble(row[1])).hasSize(8).isSorted();
    for (String[] row : rows) {
      double leaked =
          tagstream("eval", gold, "--model-file", model, "--threshold", row[0], "--json")
              .json()
              .get("leaked")
              .asDouble();
      assertThat(100 * leaked).isCloseTo(Double.parseDouble(row[1]), within(0.006));
    }
  }

  @Test
  void unlabelledTextGivesTheSameModelInEveryFormat() throws IOException {
    List<String> lines = Collections.nCopies(4, "user bob logged in");
    Path examples = corpus(snips(0, 2));
    List<Path> files =
        List.of(
            write("plain.txt", lines),
            write("service.log", lines.stream().map(line -> line + "\r").toList()),
            corpus(
                lines.stream()
                    .map(line -> json("{'text':'%s','labels':['ignored']}", line))
                    .toList()),
            write(
                "tokens.conll",
                lines.stream().map(line -> line.replace(" ", " O\n") + " O\n").toList()));
    Set<String> checksums = new HashSet<>();
    for (Path file : files) {
      checksums.add(checksum(train(examples, "--unlabelled", file)));
    }
    assertThat(checksums).hasSize(1).doesNotContain(checksum(train(examples)));
  }

  @Test
  void unlabelledTextDoesNotUndoABatchSolver() throws IOException {
    Path examples = corpus(snips(0, 10));
    Path text = corpus(snips(0, 200));
    Function<Path, Double> score =
        model ->
            tagstream("tag", "--model-file", model, "--text", "play jazz")
                .json()
                .get("score")
                .asDouble();
    Path solved =
        train(
            "--from", train(examples, "--solver", "lbfgs", "--epochs", "5"), "--unlabelled", text);
    Path online = train("--from", train(examples, "--set", "warm-up=0"), "--unlabelled", text);
    assertThat(score.apply(solved)).isNotEqualTo(score.apply(online));
  }

  @Test
  void vectorsAsTextAsGzipAndAsATableGiveTheSameModel() throws IOException {
    Path text = write("own.vec", List.of("3 2", "play 1 0", "the 0 1", "in -1 0.5"));
    Path packed = dir.resolve("own.vec.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
      Files.copy(text, out);
    }
    Path table = dir.resolve("own.vectors");
    tagstream("vectors", text, "--out", table).ok();
    Path examples = corpus(snips(0, 5));
    Set<String> checksums = new HashSet<>();
    for (Path file : List.of(text, packed, table)) {
      checksums.add(checksum(train(examples, "--set", "vectors=" + file)));
    }
    assertThat(checksums)
        .hasSize(1)
        .doesNotContain(checksum(train(examples, "--set", "vectors=none")));
  }

  @Test
  void aBadRuleIsRefusedWithItsFileAndLine() throws IOException {
    Path rules =
        write(
            "rules.yaml",
            List.of("rules:", "  - {label: A, builtin: url}", "  - {label: B, words: gone.txt}"));
    tagstream("train", "--set", "rules=" + rules, "--out", dir.resolve("m"))
        .assertFailsInOneLine("rules.yaml: line 3", "gone.txt: no such file");
  }
}
