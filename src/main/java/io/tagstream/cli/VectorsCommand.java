package io.tagstream.cli;

import io.tagstream.io.AtomicFile;
import io.tagstream.model.VectorTables;
import io.tagstream.vectors.WordVectors;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Converts word vectors in text form to a compact table, which loads at once.")
final class VectorsCommand implements Action {
  @Parameters(
      paramLabel = "FILE",
      description = "word2vec, fastText or GloVe text, gzipped or not; - is standard input.")
  private String file;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "TABLE",
      description = "The file to write.")
  private Path out;

  @Option(names = "--words", paramLabel = "N", description = "Keep only the first N words.")
  private long words = Long.MAX_VALUE;

  @Override
  public void run(Terminal terminal) throws IOException {
    if (words < 2) {
      throw new UsageException("--words must be at least 2");
    }
    AtomicFile.checkPlace(out);
    WordVectors table = VectorTables.read(file, words);
    AtomicFile.write(out, stream -> VectorTables.FORMAT.write(stream, table::write));
    terminal.print("%d words of %d dimensions; wrote %s", table.size(), table.dimensions(), out);
  }
}
