package io.tagstream.rules;

import com.google.i18n.phonenumbers.PhoneNumberMatch;
import com.google.i18n.phonenumbers.PhoneNumberUtil;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.tagstream.data.Refusal;

/** Finds the phone numbers that libphonenumber holds to be valid. */
final class PhoneNumbers implements Rule.Finder {
  private static final String DEFAULT_REGION = "US";

  /**
   * The library's search is slow, so it sees only runs that have enough digits, and a little around
   * them.
   */
  private static final Pattern RUN =
      Pattern.compile("[+(]*\\d(?:[ \\x{A0}\\x{2010}-\\x{2015}().\\-/]{0,3}\\d){5,}");

  private static final int CONTEXT_CHARS = 16;

  /** A longer run is a table of figures. */
  private static final int MAX_RUN_CHARS = 200;

  private final String region;

  PhoneNumbers(String region) {
    this.region = region.isEmpty() ? DEFAULT_REGION : region;
    if (!PhoneNumberUtil.getInstance().getSupportedRegions().contains(this.region)) {
      throw new Refusal(
          "region must be a country's two letters, such as US or GB, not " + Refusal.quote(region));
    }
  }

  @Override
  public void find(String text, Rule.Found found) {
    if (text.chars().filter(Character::isDigit).limit(6).count() < 6) {
      return;
    }
    for (Matcher run = RUN.matcher(text); run.find(); ) {
      if (run.end() - run.start() <= MAX_RUN_CHARS) {
        find(text, run.start(), run.end(), found);
      }
    }
  }

  /**
   * The library takes a number just before or after a phone number for part of it, so each is then
   * left out.
   */
  private void find(String text, int start, int end, Rule.Found found) {
    int before = Math.max(0, start - 1);
    int after = Math.min(text.length(), end + CONTEXT_CHARS);
    String run = text.substring(start, end);
    int firstSpace = run.indexOf(' ');
    if (!search(text, before, after, end, found)
        && firstSpace > 0
        && !search(text, before, start + run.lastIndexOf(' '), end, found)) {
      search(text, start + firstSpace, after, end, found);
    }
  }

  /** Returns whether it found a number that starts before the run's end. */
  private boolean search(String text, int from, int to, int runEnd, Rule.Found found) {
    boolean any = false;
    for (PhoneNumberMatch match :
        PhoneNumberUtil.getInstance().findNumbers(text.substring(from, to), region)) {
      if (from + match.start() < runEnd) {
        found.accept(from + match.start(), from + match.end());
        any = true;
      }
    }
    return any;
  }
}
