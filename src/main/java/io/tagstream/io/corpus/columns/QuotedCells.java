package io.tagstream.io.corpus.columns;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Rows whose cells may be in quotes. A class apart, so that other files never load the parser. */
final class QuotedCells {
  private QuotedCells() {}

  /** The cells, or null if the row's quotes can only be tokens themselves. */
  static @Nullable List<String> split(String row, String mark) {
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(mark)
            .setIgnoreSurroundingSpaces(true)
            .setTrim(true)
            .get();
    try (CSVParser parser = CSVParser.parse(row, format)) {
      List<CSVRecord> records = parser.getRecords();
      // A quote that is its own part-of-speech tag seems to enclose a tab.
      boolean enclosesTab = mark.equals("\t") && ("\t" + row).contains("\t\"\t\"\t");
      return records.size() == 1 && !enclosesTab ? records.get(0).toList() : null;
    } catch (IOException | UncheckedIOException e) {
      return null;
    }
  }

  /**
   * Whether a quoted cell is still open at the end of this line, given whether one was at its
   * start.
   */
  static boolean continuesOnNextLine(String line, String mark, boolean startsInQuotes) {
    boolean open = startsInQuotes;
    boolean quotedCell = startsInQuotes;
    boolean cellStart = !startsInQuotes;
    for (int i = 0; i < line.length(); i++) {
      if (line.charAt(i) == '"' && (cellStart || quotedCell)) {
        open = !open;
        quotedCell = true;
      }
      if (!open && line.startsWith(mark, i + 1 - mark.length())) {
        cellStart = true;
        quotedCell = false;
      } else {
        cellStart &= line.charAt(i) == ' ';
      }
    }
    return open;
  }
}
