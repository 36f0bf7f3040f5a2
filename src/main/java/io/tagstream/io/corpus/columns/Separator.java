package io.tagstream.io.corpus.columns;

import io.tagstream.data.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * What stands between the cells of a row.
 *
 * @param mark the separating text; a space stands for any run of spaces and tabs
 * @param quotes whether cells may be in quotes, as spreadsheets write them
 */
public record Separator(String mark, boolean quotes) {
  public static final Separator TAB = new Separator("\t", false);
  public static final Separator SPACES = new Separator(" ", false);
  static final Separator COMMA = new Separator(",", true);
  static final Separator SEMICOLON = new Separator(";", true);
  static final Separator PIPE = new Separator("|", false);

  static Separator named(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "tab", "\\t", "\t" -> TAB;
      case "space", " " -> SPACES;
      case "comma", "," -> COMMA;
      case "semicolon", ";" -> SEMICOLON;
      case "pipe" -> PIPE;
      default -> {
        if (name.contains("\"") || name.contains("\n") || name.contains("\r")) {
          throw new Refusal("a separator cannot hold a quote or a line end");
        }
        yield new Separator(name, false);
      }
    };
  }

  boolean isSpaces() {
    return mark.equals(" ");
  }

  Separator withQuotes() {
    return new Separator(mark, !isSpaces());
  }

  /** The cells, without the spaces around them. */
  public List<String> split(String row) {
    List<String> cells = new ArrayList<>();
    split(row, cells);
    return cells;
  }

  /** The same into a list, in place of what it held. */
  void split(String row, List<String> cells) {
    cells.clear();
    if (isSpaces()) {
      splitAtSpaces(row, cells);
      return;
    }
    List<String> quoted = quotes && row.indexOf('"') >= 0 ? QuotedCells.split(row, mark) : null;
    if (quoted != null) {
      cells.addAll(quoted);
      return;
    }
    int start = 0;
    for (int end = row.indexOf(mark); end >= 0; end = row.indexOf(mark, start)) {
      cells.add(row.substring(start, end).trim());
      start = end + mark.length();
    }
    cells.add(row.substring(start).trim());
  }

  private static void splitAtSpaces(String row, List<String> cells) {
    int start = 0;
    for (int end = 0, length = row.length(); end <= length; end++) {
      if (end == length || row.charAt(end) <= ' ') {
        if (end > start) {
          cells.add(row.substring(start, end));
        }
        start = end + 1;
      }
    }
  }

  /** Whether no cell of the row holds anything. */
  boolean isEmpty(String row) {
    for (int i = 0; i < row.length(); i++) {
      char next = row.charAt(i);
      if (next > ' ' && next != '"' && mark.indexOf(next) < 0) {
        return false;
      }
    }
    return filledWidth(split(row)) == 0;
  }

  /** How many cells a row has without the empty ones at its end. */
  static int filledWidth(List<String> cells) {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }
}
