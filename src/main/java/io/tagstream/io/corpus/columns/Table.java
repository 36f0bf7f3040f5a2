package io.tagstream.io.corpus.columns;

import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.common.CorpusOptions;
import io.tagstream.io.corpus.common.FileFormat;
import io.tagstream.io.corpus.common.Line;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the lines of one file of columns are read. */
record Table(Separator separator, Header header, ColumnRoles columns, boolean conllu) {
  static final String DOCUMENT_MARK = "-DOCSTART-";
  static final String COMMENT_MARK = "# ";

  static Table of(RowSample sample, FileFormat format, CorpusOptions options, boolean labelled) {
    if (format == FileFormat.CONLLU) {
      Separator separator = sample.separator().isSpaces() ? Separator.SPACES : Separator.TAB;
      ColumnRoles columns = new ColumnResolver(Header.CONLLU, sample).forConllu(options);
      return new Table(separator, Header.CONLLU, columns, true);
    }
    Header header = Header.find(sample, format, options, labelled);
    ColumnRoles columns =
        new ColumnResolver(header, sample.after(header.line())).forTable(options, labelled);
    // A header is the mark of a spreadsheet, whatever the file is called.
    Separator separator = header.line() > 0 ? sample.separator().withQuotes() : sample.separator();
    return new Table(separator, header, columns, false);
  }

  /** Whether the line holds no item and can end a sequence. Joined files repeat their header. */
  boolean isGap(Line line) {
    String text = line.text();
    return line.number() <= header.line()
        || separator.isEmpty(text)
        || text.startsWith(DOCUMENT_MARK)
        || text.equals(header.text())
        || RowSample.declaredSeparator(line) != null;
  }

  /** Whether the line is passed over, given whether a sequence would start with it. */
  boolean isSkipped(String text, boolean first) {
    if (conllu) {
      return text.startsWith("#") || isRangeOrEmptyNode(text);
    }
    return first
        && !columns.wholeTexts()
        && text.startsWith(COMMENT_MARK)
        && isComment(text.trim());
  }

  /** {@code #} can also be a token, so a comment is a line that could not be that token's row. */
  private boolean isComment(String text) {
    List<String> cells = separator.split(text);
    if (!separator.isSpaces()) {
      return !cells.get(0).equals("#");
    }
    return cells.size() != columns.width() || cells.indexOf("=") == 2;
  }

  /** An id such as 3-4 or 8.1. */
  private static boolean isRangeOrEmptyNode(String text) {
    int digits = 0;
    while (digits < text.length() && Character.isDigit(text.charAt(digits))) {
      digits++;
    }
    return digits > 0 && (text.startsWith("-", digits) || text.startsWith(".", digits));
  }

  /** The row's sentence id, or nothing. */
  String sentence(String row) {
    List<String> cells = separator.split(row);
    return columns.sentence() < cells.size() ? cells.get(columns.sentence()) : "";
  }

  /** Splits a row into the list, and refuses one that lacks a column or a token. */
  void split(String row, List<String> cells) {
    separator.split(row, cells);
    int count =
        cells.size() < columns.width()
            ? cells.size()
            : Math.max(Separator.filledWidth(cells), columns.width());
    if (count != columns.width()) {
      throw ragged(row, count);
    }
    if (cells.get(columns.inputs().get(0)).isEmpty()) {
      throw new Refusal(columns.wholeTexts() ? "the row has no text" : "the row has no token");
    }
  }

  private Refusal ragged(String row, int count) {
    boolean unpaired = separator.quotes() && row.chars().filter(c -> c == '"').count() % 2 == 1;
    return new Refusal(
        "the row "
            + Refusal.quote(row.replace('\t', ' '))
            + " has "
            + count
            + (count == 1 ? " column" : " columns")
            + ", but the file has "
            + columns.width()
            + (unpaired ? "; look for a stray quote, or a line end inside a cell" : ""));
  }

  /** The label among a row's cells, or null for an unknown one. */
  @Nullable String label(List<String> cells) {
    String label = cells.get(columns.label());
    return label.isEmpty() || (conllu && label.equals("_")) ? null : label;
  }
}
