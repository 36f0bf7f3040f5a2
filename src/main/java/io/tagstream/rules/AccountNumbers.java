package io.tagstream.rules;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.Locale;
import java.util.function.Predicate;
import org.apache.commons.validator.routines.IBANValidator;
import org.apache.commons.validator.routines.checkdigit.LuhnCheckDigit;

/** Finds the numbers of payment cards and bank accounts, by their check digits. */
final class AccountNumbers {
  private static final String DIGITS = "0123456789";

  private static final int MIN_CARD_DIGITS = 12;
  private static final int MAX_CARD_DIGITS = 19;
  private static final int MIN_IBAN_CHARS = 15;
  private static final int MAX_IBAN_CHARS = 34;

  /** Groups as cards print them. A run may go on to an expiry date, or to the next card. */
  private static final Pattern DIGIT_GROUPS =
      Pattern.compile("\\d{4}(?:\\.\\d{4}){3}|\\d{3,}(?:[\\s\\x{A0}\\x{2013}-]{1,2}\\d{3,})*");

  private static final String SEPARATORS = " \t\r\n\u00A0\u2013-.";

  private static final Pattern IBAN_START = Pattern.compile("[A-Za-z]{2}\\d{2}");

  private AccountNumbers() {}

  static void findCards(String text, Rule.Found found) {
    if (!ShapeFinder.hasAny(text, DIGITS)) {
      return;
    }
    for (Matcher run = DIGIT_GROUPS.matcher(text); run.find(); ) {
      int start = run.start();
      int end = run.end();
      for (int from = start; from < end; from++) {
        boolean startsGroup =
            from == start ? !isFraction(text, start) : !Character.isDigit(text.charAt(from - 1));
        int to =
            startsGroup
                ? longestValid(text, from, end, MAX_CARD_DIGITS, AccountNumbers::isCard)
                : from;
        if (to > from) {
          found.accept(from, to);
          from = to;
        }
      }
    }
  }

  private static boolean isFraction(String text, int start) {
    return start > 1 && text.charAt(start - 1) == '.' && Character.isDigit(text.charAt(start - 2));
  }

  /**
   * One number in ten passes Luhn's check by chance, so it must also start as some issuer's does.
   */
  private static boolean isCard(String digits) {
    boolean issued =
        digits.startsWith("1800")
            || (digits.charAt(0) >= '3' && digits.charAt(0) <= '6')
            || (digits.charAt(0) == '2' && digits.length() >= 15);
    return digits.length() >= MIN_CARD_DIGITS
        && issued
        && LuhnCheckDigit.LUHN_CHECK_DIGIT.isValid(digits);
  }

  static void findIbans(String text, Rule.Found found) {
    if (!ShapeFinder.hasAny(text, DIGITS)) {
      return;
    }
    for (Matcher start = IBAN_START.matcher(text); start.find(); ) {
      int end =
          longestValid(text, start.start(), text.length(), MAX_IBAN_CHARS, AccountNumbers::isIban);
      if (end > start.start()) {
        found.accept(start.start(), end);
      }
    }
  }

  private static boolean isIban(String chars) {
    return chars.length() >= MIN_IBAN_CHARS
        && IBANValidator.getInstance().isValid(chars.toUpperCase(Locale.ROOT));
  }

  /** The end of the longest valid run of whole groups from a start; that start if there is none. */
  private static int longestValid(
      String text, int start, int limit, int maxChars, Predicate<String> valid) {
    StringBuilder chars = new StringBuilder();
    int end = start;
    int separators = 0;
    for (int at = start; at < limit && chars.length() < maxChars; at++) {
      char c = text.charAt(at);
      if (Character.isLetterOrDigit(c)) {
        separators = 0;
        chars.append(c);
        end =
            ShapeFinder.isWhole(text, start, at + 1) && valid.test(chars.toString()) ? at + 1 : end;
      } else if (SEPARATORS.indexOf(c) < 0 || ++separators > 2) {
        break;
      }
    }
    return end;
  }
}
