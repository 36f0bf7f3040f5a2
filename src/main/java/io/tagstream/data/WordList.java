package io.tagstream.data;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words and phrases to look for, in any letter case and however a text is cut into tokens. */
public final class WordList {
  private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]++|\"\")*+)\"([,;\t].*)?");

  /** The hash of every run of pieces that starts an entry, and whether it is a whole entry. */
  private final Map<Long, Boolean> prefixes = new HashMap<>();

  public WordList(List<String> entries) {
    for (String entry : entries) {
      long hash = 0;
      for (long piece : pieces(entry)) {
        hash = Hashing.mix(hash, piece);
        prefixes.putIfAbsent(hash, false);
      }
      prefixes.replace(hash, true);
    }
  }

  /** The entries of a file, which has one on each line. */
  public static List<String> entries(String lines) {
    return lines.lines().map(WordList::firstCell).toList();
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
    return Text.tokenise(text.toLowerCase(Locale.ROOT)).tokens().stream()
        .mapToLong(Hashing::of)
        .toArray();
  }

  /** Where entries occur among tokens, from the left and longest first. The chunks have no type. */
  public List<Chunk> find(List<String> tokens) {
    long[][] pieces = tokens.stream().map(WordList::pieces).toArray(long[][]::new);
    List<Chunk> found = new ArrayList<>();
    for (int start = 0; start < pieces.length; ) {
      int end = longestMatch(pieces, start);
      if (end > start) {
        found.add(new Chunk("", start, end));
      }
      start = Math.max(end, start + 1);
    }
    return found;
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
}
