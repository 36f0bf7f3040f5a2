package io.tagstream.rules;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.function.Predicate;

/**
 * Finds text of a shape that passes a check, and is no part of a longer run of letters and digits.
 *
 * @param clues characters of which a match has at least one; a text without any is not searched
 */
record ShapeFinder(String clues, Pattern shape, Predicate<String> check) implements Rule.Finder {
  static ShapeFinder of(String clues, String shape, Predicate<String> check) {
    return new ShapeFinder(clues, Pattern.compile("(?:^|[^0-9A-Za-z])(" + shape + ")"), check);
  }

  @Override
  public void find(String text, Rule.Found found) {
    if (!hasAny(text, clues)) {
      return;
    }
    for (Matcher matcher = shape.matcher(text); matcher.find(); ) {
      if (isWhole(text, matcher.start(1), matcher.end(1)) && check.test(matcher.group(1))) {
        found.accept(matcher.start(1), matcher.end(1));
      }
    }
  }

  static boolean hasAny(String text, String chars) {
    return chars.chars().anyMatch(one -> text.indexOf(one) >= 0);
  }

  /** Only ASCII counts, as other scripts put no space around a number or an address. */
  static boolean isWhole(String text, int start, int end) {
    return !isAlphanumeric(text, start - 1) && !isAlphanumeric(text, end);
  }

  private static boolean isAlphanumeric(String text, int at) {
    return at >= 0
        && at < text.length()
        && text.charAt(at) < 128
        && Character.isLetterOrDigit(text.charAt(at));
  }
}
