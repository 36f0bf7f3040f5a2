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
  private static final Pattern RUN = Pattern.compile("[+(]*\\d(?:[ \\x{A0}().\\-/]{0,3}\\d){5,}");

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

  private void find(String text, int start, int end, Rule.Found found) {
    int from = Math.max(0, start - 1);
    String around = text.substring(from, Math.min(text.length(), end + CONTEXT_CHARS));
    for (PhoneNumberMatch match : PhoneNumberUtil.getInstance().findNumbers(around, region)) {
      if (from + match.start() < end) {
        found.accept(from + match.start(), from + match.end());
      }
    }
  }
}
