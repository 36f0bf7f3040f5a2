package io.tagstream.io.corpus;

import io.tagstream.data.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** Tells a file's format from its start, and from its name where the start leaves it open. */
final class Recogniser {
  private static final int CONLLU_COLUMNS = 10;

  private Recogniser() {}

  static FileFormat format(String name, Cursor cursor, Layout layout) throws IOException {
    for (Line first : cursor.preview(1)) {
      if (first.text().indexOf('\0') >= 0) {
        throw new Refusal("line 1 is not UTF-8 text; save the file as UTF-8 text or CSV");
      }
    }
    String format = layout.format();
    if (format != null && !format.isEmpty()) {
      return FileFormat.named(format);
    }
    // JSON is told without waiting for more lines, which a pipe may be slow to bring.
    if (JsonValues.startsObject(cursor) || JsonValues.startsArray(cursor)) {
      return FileFormat.JSON;
    }
    List<String> lines = Sample.rowLines(cursor).stream().map(Line::text).toList();
    if (most(lines, line -> line.startsWith("{\""))) {
      return FileFormat.JSON;
    }
    if (most(lines, Recogniser::isConlluRow)) {
      return FileFormat.CONLLU;
    }
    return switch (extension(name)) {
      case "json", "jsonl", "ndjson" -> FileFormat.JSON;
      case "conllu" -> FileFormat.CONLLU;
      case "crfsuite" -> FileFormat.CRFSUITE;
      case "csv" -> FileFormat.CSV;
      case "tsv" -> hasAttributes(lines, layout) ? FileFormat.CRFSUITE : FileFormat.TSV;
      default -> hasAttributes(lines, layout) ? FileFormat.CRFSUITE : FileFormat.CONLL;
    };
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
        && Names.isNumber(cells.get(0))
        && (Names.isNumber(cells.get(6)) || cells.get(6).equals("_"));
  }

  /** Attributes vary more than the label before them; labels such as Case=Nom vary less. */
  private static boolean hasAttributes(List<String> lines, Layout layout) {
    List<String> firsts = new ArrayList<>();
    List<String> others = new ArrayList<>();
    List<String> lasts = new ArrayList<>();
    for (String line : lines) {
      List<String> cells = Separator.TAB.split(line.trim());
      firsts.add(cells.get(0));
      others.addAll(cells.subList(1, cells.size()));
      lasts.add(cells.get(cells.size() - 1));
    }
    return !Names.areChosen(layout)
        && most(others, Recogniser::isAttribute)
        && !most(lasts, Names::isSpanLabel)
        && new HashSet<>(others).size() >= new HashSet<>(firsts).size();
  }

  private static boolean isAttribute(String cell) {
    return cell.indexOf('=') > 0 || cell.indexOf(':') > 0 || cell.startsWith("__");
  }

  static boolean most(List<String> values, Predicate<String> test) {
    return 2 * values.stream().filter(test).count() > values.size();
  }
}
