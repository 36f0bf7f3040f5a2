package io.tagstream.streams.teacher;

import java.time.Duration;
import java.util.Locale;

/**
 * How a call to a language model has ended.
 *
 * @param text the answer's content, or else the cause in words that hold nothing from the server
 * @param detail what the server said of a failure; it may quote the text, so it is not logged
 * @param retryAfter how long the server has asked to be left alone
 */
public record CallResult(
    Outcome outcome,
    String text,
    String detail,
    Duration retryAfter,
    long promptTokens,
    long completionTokens) {

  /** The kinds of ending. */
  public enum Outcome {
    ANSWERED,
    // These three are paid for, so their text is not asked about again.
    REFUSED,
    CUT_OFF,
    MALFORMED,
    /** The server will not take this request, because of its text or of a setting. */
    BAD_REQUEST,
    /** A wrong key, address or model, or no credit. Someone must act. */
    REJECTED,
    RATE_LIMITED,
    TIMEOUT,
    UNAVAILABLE;

    public String title() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** Whether the language model has replied, well or badly. */
    boolean isReply() {
      return compareTo(BAD_REQUEST) < 0;
    }
  }

  static CallResult failed(Outcome outcome, String cause) {
    return new CallResult(outcome, cause, "", Duration.ZERO, 0, 0);
  }
}
