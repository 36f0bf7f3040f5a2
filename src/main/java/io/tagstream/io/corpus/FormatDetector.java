package io.tagstream.io.corpus;

import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.columns.ColumnNames;
import io.tagstream.io.corpus.columns.RowSample;
import io.tagstream.io.corpus.columns.Separator;
import io.tagstream.io.corpus.common.CorpusOptions;
import io.tagstream.io.corpus.common.Cursor;
import io.tagstream.io.corpus.common.FileFormat;
import io.tagstream.io.corpus.common.Line;
import io.tagstream.io.corpus.json.JsonSplitter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Detects a file's format from its first bytes, and from its name where those are ambiguous. */
final class FormatDetector {
  private static final int CONLLU_COLUMNS = 10;

  private FormatDetector() {}

  static FileFormat format(String name, Cursor cursor, CorpusOptions options) throws IOException {
    for (Line first : cursor.preview(1)) {
      if (first.text().indexOf('\0') >= 0) {
        throw new Refusal("line 1 is not UTF-8 text; save the file as UTF-8 text or CSV");
      }
    }
    String format = options.format();
    if (format != null && !format.isEmpty()) {
      return named(format);
    }
    // JSON is detected without waiting for more lines, which a pipe may be slow to deliver.
    if (JsonSplitter.startsObject(cursor) || JsonSplitter.startsArray(cursor)) {
      return FileFormat.JSON;
    }
    List<String> lines = RowSample.rowLines(cursor).stream().map(Line::text).toList();
    if (RowSample.most(lines, line -> line.startsWith("{\""))) {
      return FileFormat.JSON;
    }
    if (RowSample.most(lines, FormatDetector::isConlluRow)) {
      return FileFormat.CONLLU;
    }
    return switch (extension(name)) {
      case "json", "jsonl", "ndjson" -> FileFormat.JSON;
      case "conllu" -> FileFormat.CONLLU;
      case "crfsuite" -> FileFormat.CRFSUITE;
      case "csv" -> FileFormat.CSV;
      case "tsv" -> hasAttributes(lines, options) ? FileFormat.CRFSUITE : FileFormat.TSV;
      default -> hasAttributes(lines, options) ? FileFormat.CRFSUITE : FileFormat.CONLL;
    };
  }

  /**
   * A file of columns has rows of one width, and either tabs or empty lines between its sequences.
   */
  static boolean isPlainText(Cursor cursor) throws IOException {
    List<Line> lines = RowSample.rowLines(cursor);
    List<String> texts = lines.stream().map(line -> line.text().strip()).toList();
    long commonestWidth =
        texts.stream()
            .collect(
                Collectors.groupingBy(text -> text.split("\\s+").length, Collectors.counting()))
            .values()
            .stream()
            .reduce(0L, Math::max);
    boolean oneWidth = 10 * commonestWidth >= 9L * texts.size();
    boolean hasGaps =
        !lines.isEmpty()
            && lines.get(lines.size() - 1).number() - lines.get(0).number() >= lines.size();
    return !(oneWidth && (hasGaps || RowSample.most(texts, text -> text.contains("\t"))));
  }

  private static FileFormat named(String name) {
    for (FileFormat format : FileFormat.values()) {
      if (ColumnNames.plain(format.name()).equals(ColumnNames.plain(name))) {
        return format;
      }
    }
    throw new Refusal(
        "unknown format " + Refusal.quote(name) + "; the formats are " + Corpus.FORMATS);
  }

  private static String extension(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    String unpacked = lower.endsWith(".gz") ? lower.substring(0, lower.length() - 3) : lower;
    return unpacked.contains(".") ? unpacked.substring(unpacked.lastIndexOf('.') + 1) : "";
  }

  /** A word's number comes first, and its head's number or nothing comes seventh. */
  private static boolean isConlluRow(String line) {
    List<String> cells =
        (line.contains("\t") ? Separator.TAB : Separator.SPACES).split(line.trim());
    return cells.size() == CONLLU_COLUMNS
        && ColumnNames.isNumber(cells.get(0))
        && (ColumnNames.isNumber(cells.get(6)) || cells.get(6).equals("_"));
  }

  /** Attributes vary more than the label before them; labels such as Case=Nom vary less. */
  private static boolean hasAttributes(List<String> lines, CorpusOptions options) {
    List<String> firsts = new ArrayList<>();
    List<String> others = new ArrayList<>();
    List<String> lasts = new ArrayList<>();
    for (String line : lines) {
      List<String> cells = Separator.TAB.split(line.trim());
      firsts.add(cells.get(0));
      others.addAll(cells.subList(1, cells.size()));
      lasts.add(cells.get(cells.size() - 1));
    }
    return !ColumnNames.areChosen(options)
        && RowSample.most(others, FormatDetector::isAttribute)
        && !RowSample.most(lasts, ColumnNames::isSpanLabel)
        && new HashSet<>(others).size() >= new HashSet<>(firsts).size();
  }

  private static boolean isAttribute(String cell) {
    return cell.indexOf('=') > 0 || cell.indexOf(':') > 0 || cell.startsWith("__");
  }
}
