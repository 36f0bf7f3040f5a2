package io.tagstream.data;

import java.lang.Character.UnicodeScript;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/**
 * Cuts text into runs of letters, runs of digits and single other characters. The cut is fine so
 * that spans can start inside {@code uid=0} or a path; features still see where spaces were.
 */
final class Tokeniser {
  private static final int FIRST_TOKENS = 32;
  private static final int JOINER = 0x200D;
  private static final int NON_JOINER = 0x200C;

  /** Scripts that put no space between words, or between a word and its particles. */
  private static final Set<UnicodeScript> UNSPACED =
      EnumSet.of(
          UnicodeScript.HAN,
          UnicodeScript.HIRAGANA,
          UnicodeScript.KATAKANA,
          UnicodeScript.HANGUL,
          UnicodeScript.BOPOMOFO,
          UnicodeScript.YI,
          UnicodeScript.THAI,
          UnicodeScript.LAO,
          UnicodeScript.KHMER,
          UnicodeScript.MYANMAR,
          UnicodeScript.TIBETAN);

  private enum Kind {
    SPACE,
    LETTER,
    DIGIT,
    SINGLE
  }

  private Tokeniser() {}

  /** Each token's start and end in chars, one after the other. */
  static int[] bounds(String text) {
    int[] bounds = new int[2 * Math.min(text.length(), FIRST_TOKENS)];
    int count = 0;
    int at = 0;
    while (at < text.length()) {
      int first = text.codePointAt(at);
      Kind kind = kind(first);
      int end = at + Character.charCount(first);
      if (kind != Kind.SPACE) {
        end = endOfToken(text, at, kind);
        if (++count <= Limits.ITEMS) {
          bounds = 2 * count > bounds.length ? Arrays.copyOf(bounds, 2 * bounds.length) : bounds;
          bounds[2 * count - 2] = at;
          bounds[2 * count - 1] = end;
        }
      }
      at = end;
    }
    Limits.check(count, Limits.ITEMS, "items");
    return Arrays.copyOf(bounds, 2 * count);
  }

  private static int endOfToken(String text, int start, Kind kind) {
    int previous = text.codePointAt(start);
    int end = start + Character.charCount(previous);
    while (end < text.length()) {
      int next = text.codePointAt(end);
      boolean continues =
          kind == Kind.SINGLE
              ? (previous == JOINER && Character.getType(next) == Character.OTHER_SYMBOL)
                  || (end == start + 2 && isFlagHalf(previous) && isFlagHalf(next))
              : kind(next) == kind;
      if (!continues && !modifies(next)) {
        break;
      }
      previous = next;
      end += Character.charCount(next);
    }
    return end;
  }

  private static Kind kind(int c) {
    if (Character.isLetter(c)) {
      return c >= 0x0E00 && isUnspaced(c) ? Kind.SINGLE : Kind.LETTER;
    }
    if (Character.isDigit(c)) {
      return Kind.DIGIT;
    }
    boolean unseen = Character.isISOControl(c) || Character.getType(c) == Character.FORMAT;
    return unseen || Character.isSpaceChar(c) ? Kind.SPACE : Kind.SINGLE;
  }

  /** The two kana share some letters, such as the long vowel mark, so those have no script. */
  private static boolean isUnspaced(int letter) {
    UnicodeScript script = UnicodeScript.of(letter);
    return UNSPACED.contains(script)
        || (script == UnicodeScript.COMMON && letter >= 0x3000 && letter <= 0xFFFF);
  }

  /** Accents, vowel signs, joiners and skin tones stay with the character before them. */
  private static boolean modifies(int c) {
    int type = Character.getType(c);
    return type == Character.NON_SPACING_MARK
        || type == Character.COMBINING_SPACING_MARK
        || type == Character.ENCLOSING_MARK
        || c == JOINER
        || c == NON_JOINER
        || (c >= 0x1F3FB && c <= 0x1F3FF);
  }

  private static boolean isFlagHalf(int c) {
    return c >= 0x1F1E6 && c <= 0x1F1FF;
  }
}
