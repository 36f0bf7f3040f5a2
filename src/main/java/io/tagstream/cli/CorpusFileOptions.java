package io.tagstream.cli;

import io.tagstream.io.corpus.Corpus;
import io.tagstream.io.corpus.common.CorpusOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read corpus files whose format or columns cannot be detected. */
final class CorpusFileOptions {
  @Option(
      names = "--input-format",
      paramLabel = "NAME",
      description = "One of " + Corpus.FORMATS + ". Recognised by default.")
  private @Nullable String format;

  @Option(names = "--separator", paramLabel = "CHAR", description = "What stands between columns.")
  private @Nullable String separator;

  @Option(
      names = "--columns",
      paramLabel = "COLUMN",
      split = ",",
      description = "The input columns, tokens first, by name or by number from 0.")
  private final List<String> columns = new ArrayList<>();

  @Option(names = "--label-column", paramLabel = "COLUMN", description = "The column of labels.")
  private @Nullable String labelColumn;

  @Option(
      names = "--sentence-column",
      paramLabel = "COLUMN",
      description = "The column that changes where a sequence starts.")
  private @Nullable String sentenceColumn;

  /** Does something with an open corpus. */
  interface CorpusAction {
    void run(Corpus corpus) throws IOException;
  }

  CorpusOptions given() {
    return new CorpusOptions(format, separator, columns, labelColumn, sentenceColumn);
  }

  void read(String file, boolean labelled, Terminal terminal, CorpusAction action)
      throws IOException {
    read(Corpus.open(file, given(), labelled), file, terminal, action);
  }

  /** Works through a corpus, says what it skipped, and closes it. */
  static void read(Corpus corpus, String file, Terminal terminal, CorpusAction action)
      throws IOException {
    try (corpus) {
      action.run(corpus);
      if (corpus.skipped() > 0) {
        terminal.note(
            file + ": skipped " + corpus.skipped() + " rejected, cancelled or unfinished tasks");
      }
    }
  }

  /** Refuses a missing file before any work is done on the others. */
  static void requireExisting(List<String> files) throws IOException {
    for (String file : files) {
      if (!file.equals("-") && !Files.exists(Path.of(file))) {
        throw new NoSuchFileException(file);
      }
    }
  }
}
