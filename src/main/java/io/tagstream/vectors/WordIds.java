package io.tagstream.vectors;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.Text;
import java.util.List;
import java.util.Locale;

/** The 30-bit hashes by which words of unlabelled text are counted. No text is kept. */
public final class WordIds {
  static final int BITS = 30;

  /** Stands for what lies beyond either end of a sequence. */
  static final int END = 0;

  private WordIds() {}

  /** The form that is hashed: lower case, with every digit as 0. */
  public static String normalise(String word) {
    char[] chars = word.toLowerCase(Locale.ROOT).toCharArray();
    for (int i = 0; i < chars.length; i++) {
      chars[i] = Character.isDigit(chars[i]) ? '0' : chars[i];
    }
    return new String(chars);
  }

  /** The ids of an input's words. A lone item may be a whole text, and is tokenised. */
  public static int[] of(Input input) {
    List<String> tokens = input.tokens();
    List<String> words = tokens.size() == 1 ? Text.tokenise(tokens.get(0)).tokens() : tokens;
    return words.stream()
        .mapToInt(word -> (int) (Hashing.of(normalise(word)) >>> Long.SIZE - BITS))
        .toArray();
  }

  public static boolean isValid(int id) {
    return id >>> BITS == 0;
  }

  /** The key in a table of learned vectors, from the hash of a normalised word. */
  public static long key(long hash) {
    return hash & -1L << Long.SIZE - BITS;
  }
}
