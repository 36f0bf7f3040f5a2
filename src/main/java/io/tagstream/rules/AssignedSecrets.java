package io.tagstream.rules;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.stream.Stream;

/** Finds the value that is given to a name such as {@code db_password}, in the usual notations. */
final class AssignedSecrets {
  private static final String NAME =
      "(?:passw(?:or)?d|passphrase|[_.-]pass|pwd|secret|token|(?:api|access|secret|private|account)[_ -]?key(?:_base)?)";

  /** An assignment, a command's option or an XML element, up to the value. */
  private static final Pattern BEFORE_VALUE =
      Pattern.compile(
          "(?i)"
              + NAME
              + "\\\\?[\"']?[ \\t]*(?:=>|:=|[:=])[ \\t]*|--[\\w-]{0,20}"
              + NAME
              + "[ \\t]+|<[\\w:-]{0,20}"
              + NAME
              + ">");

  /** The next parameter of a URL or a connection string. */
  private static final Pattern NEXT_PARAMETER = Pattern.compile("[&;,][A-Za-z][\\w.-]*=");

  private static final int MAX_NAME_CHARS = 40;

  /** A shorter value without quotes is more likely a count or a flag. */
  private static final int MIN_BARE_CHARS = 4;

  private AssignedSecrets() {}

  static void find(String text, Rule.Found found) {
    int done = 0;
    for (Matcher name = BEFORE_VALUE.matcher(text); name.find(); ) {
      int start = name.end();
      if (start >= done && start < text.length()) {
        String quote =
            Stream.of("\\\"", "\"", "'")
                .filter(mark -> text.startsWith(mark, start))
                .findFirst()
                .orElse("");
        done =
            quote.isEmpty()
                ? endOfBare(text, start)
                : endOfQuoted(text, start + quote.length(), quote);
        if (done - start - quote.length() >= (quote.isEmpty() ? MIN_BARE_CHARS : 1)) {
          found.accept(start + quote.length(), done);
        }
      }
    }
  }

  /** A value whose line was cut short goes to the end of that line. */
  private static int endOfQuoted(String text, int start, String quote) {
    int at = start;
    while (at < text.length() && text.charAt(at) != '\n' && !text.startsWith(quote, at)) {
      at += text.charAt(at) == '\\' ? 2 : 1;
    }
    return Math.min(at, text.length());
  }

  private static int endOfBare(String text, int start) {
    int at = start;
    while (at < text.length() && !endsBare(text, at)) {
      at++;
    }
    return at;
  }

  private static boolean endsBare(String text, int at) {
    char c = text.charAt(at);
    if ("&;,".indexOf(c) < 0) {
      return Character.isWhitespace(c) || c == '"' || text.startsWith("</", at);
    }
    String rest = text.substring(at, Math.min(text.length(), at + MAX_NAME_CHARS));
    return rest.length() == 1
        || Character.isWhitespace(rest.charAt(1))
        || NEXT_PARAMETER.matcher(rest).lookingAt();
  }
}
