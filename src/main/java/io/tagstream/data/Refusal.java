package io.tagstream.data;

/** Input that cannot be used. The message is for the user and stands on its own. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int QUOTED_CHARS = 60;

  public Refusal(String message) {
    super(message, null, false, false);
  }

  /** The same refusal, prefixed with a place such as a file and line. */
  public Refusal at(String place) {
    return new Refusal(place + ": " + reason());
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** A user's text made fit for a message: short, on one line, free of terminal escapes. */
  public static String quote(String text) {
    String start = text.length() > QUOTED_CHARS ? text.substring(0, QUOTED_CHARS) + "..." : text;
    return "'" + printable(start) + "'";
  }

  /** The text with each control character replaced. */
  public static String printable(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cs}]", "\uFFFD");
  }
}
