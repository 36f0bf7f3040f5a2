package io.tagstream.rules;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;

/** Finds the matches of a regular expression with RE2/J, which does not backtrack. */
public final class PatternFinder implements Rule.Finder {
  /** The group that is the span, if a pattern has it. The rest of the match is then context. */
  private static final String SPAN_GROUP = "span";

  private static final int MAX_CHARS = 10_000;

  private final Pattern pattern;
  private final int group;

  PatternFinder(String source) {
    pattern = compile(source);
    if (pattern.matches("")) {
      throw new Refusal("the pattern matches the empty text");
    }
    group = pattern.namedGroups().getOrDefault(SPAN_GROUP, 0);
  }

  /** Refuses a pattern that is too long or not valid. */
  public static Pattern compile(String source) {
    Limits.check(source.length(), MAX_CHARS, "characters in a pattern");
    try {
      return Pattern.compile(source);
    } catch (PatternSyntaxException e) {
      throw new Refusal(
          "bad pattern "
              + Refusal.quote(source)
              + ": "
              + e.getDescription()
              + "; the syntax is RE2's, without look-around or back-references");
    }
  }

  @Override
  public void find(String text, Rule.Found found) {
    for (Matcher matcher = pattern.matcher(new MeteredText(text)); matcher.find(); ) {
      if (matcher.start(group) < matcher.end(group)) {
        found.accept(matcher.start(group), matcher.end(group));
      }
    }
  }

  /**
   * Each search is linear, but with a pattern such as {@code a*b|a} each may read to the end of the
   * text. A limit on the characters read keeps all the searches together linear too.
   */
  private static final class MeteredText implements CharSequence {
    private static final int READS_PER_CHAR = 100;
    private static final int FREE_READS = 1_000_000;

    private final String text;
    private long readsLeft;

    MeteredText(String text) {
      this.text = text;
      this.readsLeft = FREE_READS + (long) READS_PER_CHAR * text.length();
    }

    @Override
    public char charAt(int index) {
      if (--readsLeft < 0) {
        throw new Refusal(
            "a rule's pattern has to search this text again for each of many matches; make it more specific");
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
