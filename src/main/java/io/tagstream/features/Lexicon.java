package io.tagstream.features;

import io.tagstream.data.Hashing;
import io.tagstream.data.Text;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A gazetteer: marks where its entries occur, longest match first, in any letter case. */
final class Lexicon implements FeatureSet, Column {
  private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]++|\"\")*+)\"([,;\t].*)?");

  private final String title;
  private final List<FeatureTemplate> templates;

  /** The hash of every run of pieces that starts an entry, and whether it is a whole entry. */
  private final Map<Long, Boolean> prefixes = new HashMap<>();

  Lexicon(String name, String entries) {
    this.title = "lexicon." + name;
    this.templates =
        List.of(
            FeatureTemplate.of(this, -1), FeatureTemplate.of(this, 0), FeatureTemplate.of(this, 1));
    for (String entry : entries.lines().toList()) {
      long hash = 0;
      for (long piece : pieces(firstCell(entry))) {
        hash = Hashing.mix(hash, piece);
        prefixes.putIfAbsent(hash, false);
      }
      prefixes.replace(hash, true);
    }
  }

  /** A spreadsheet adds quotes, further columns and trailing separators. */
  private static String firstCell(String line) {
    Matcher quoted = QUOTED.matcher(line);
    if (quoted.matches()) {
      return quoted.group(1).replace("\"\"", "\"");
    }
    int end = line.indexOf('\t') > 0 ? line.indexOf('\t') : line.length();
    while (end > 0 && ",; ".indexOf(line.charAt(end - 1)) >= 0) {
      end--;
    }
    return line.substring(0, end);
  }

  /** Cutting entries and tokens alike lets "St. Louis" match however the input was tokenised. */
  private static long[] pieces(String text) {
    return Text.tokenise(WordAttribute.lower(text)).tokens().stream()
        .mapToLong(Hashing::of)
        .toArray();
  }

  @Override
  public void addTo(Features features, TokenColumns columns) {
    if (!columns.input().tokens().isEmpty()) {
      features.add(templates, columns);
    }
  }

  @Override
  public String title() {
    return title;
  }

  @Override
  public String value(TokenColumns columns, int item) {
    return Mark.of(columns.hash(this, item)).name();
  }

  @Override
  public void hash(TokenColumns columns, long[] marks, int at) {
    long[][] tokens = columns.input().tokens().stream().map(Lexicon::pieces).toArray(long[][]::new);
    int start = 0;
    while (start < tokens.length) {
      int end = longestMatch(tokens, start);
      if (end == start) {
        marks[at + start++] = Mark.OUTSIDE.hash;
      } else {
        Arrays.fill(marks, at + start, at + end, Mark.INSIDE.hash);
        marks[at + start] = Mark.BEGIN.hash;
        marks[at + end - 1] = (end - start == 1 ? Mark.WHOLE : Mark.END).hash;
        start = end;
      }
    }
  }

  private int longestMatch(long[][] tokens, int start) {
    int end = start;
    long hash = 0;
    for (int item = start; item < tokens.length && tokens[item].length > 0; item++) {
      for (long piece : tokens[item]) {
        hash = Hashing.mix(hash, piece);
      }
      Boolean whole = prefixes.get(hash);
      if (whole == null) {
        break;
      }
      end = whole ? item + 1 : end;
    }
    return end;
  }

  private enum Mark {
    OUTSIDE,
    BEGIN,
    INSIDE,
    END,
    WHOLE;

    private final long hash = Hashing.of(name());

    static Mark of(long hash) {
      return Arrays.stream(values()).filter(mark -> mark.hash == hash).findFirst().orElseThrow();
    }
  }
}
