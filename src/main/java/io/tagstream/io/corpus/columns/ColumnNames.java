package io.tagstream.io.corpus.columns;

import io.tagstream.data.SpanLabel;
import io.tagstream.io.corpus.common.CorpusOptions;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What people call the columns of a corpus. Each list has the likeliest name first. */
public final class ColumnNames {
  static final List<String> TOKEN = words("token tokens word words form");
  static final List<String> TEXT = words("text utterance message review tweet");
  static final List<String> LABEL =
      words("label labels tag tags ner nertag nertags bio iob class category intent sentiment");
  static final List<String> SENTENCE =
      words(
          "sentenceid sentid sentenceidx sentenceno sentencenumber sentence sent sequenceid seqid"
              + " sequence docid documentid doc document");
  static final List<String> CONLLU = words("id form lemma upos xpos feats head deprel deps misc");

  /** Columns that count rows; pandas leaves its own unnamed. */
  private static final List<String> INDEX = words(" unnamed0 id index idx tokenid wordid");

  private static final List<String> OTHER = words("pos lemma chunk gold predicted");

  private ColumnNames() {}

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }

  /** A name without its case, spaces and punctuation. */
  public static String plain(String name) {
    StringBuilder plain = new StringBuilder();
    for (char letter : name.toLowerCase(Locale.ROOT).toCharArray()) {
      if (Character.isLetterOrDigit(letter)) {
        plain.append(letter);
      }
    }
    return plain.toString();
  }

  /** Whether a column numbers rows or sentences, and so says nothing of an item. */
  static boolean isIndexOrSentenceId(String name) {
    return INDEX.contains(plain(name)) || SENTENCE.contains(plain(name));
  }

  /** How many kinds of column a row's cells name. A word and its lemma make only one. */
  static long kindsIn(List<String> cells) {
    List<String> names = cells.stream().map(ColumnNames::plain).toList();
    return Stream.of(TOKEN, TEXT, LABEL, SENTENCE, OTHER)
        .filter(kind -> !Collections.disjoint(kind, names))
        .count();
  }

  /** The columns that the user chose, by name or number. */
  static List<String> chosen(CorpusOptions options) {
    return Stream.concat(
            options.columns().stream(), Stream.of(options.labelColumn(), options.sentenceColumn()))
        .filter(column -> column != null && !column.isEmpty())
        .map(String::trim)
        .toList();
  }

  public static boolean areChosen(CorpusOptions options) {
    return !chosen(options).isEmpty();
  }

  public static boolean isNumber(String cell) {
    return !cell.isEmpty()
        && cell.length() < 10
        && cell.chars().allMatch(c -> c >= '0' && c <= '9');
  }

  public static boolean isSpanLabel(String cell) {
    return cell.equals(SpanLabel.OUTSIDE_LABEL) || !SpanLabel.of(cell).type().isEmpty();
  }
}
