package io.tagstream.streams.pipeline;

import java.util.Locale;

/** Why a pipeline leaves its records on the source topic, for a metric and in words. */
public record WaitReason(Cause cause, String text) {
  /** The kinds of reason. */
  public enum Cause {
    NO_MODEL,
    UNAVAILABLE,
    UNTAUGHT,
    UNFIT,
    EXAMPLES,
    RECALL,
    CONFLICT;

    public String title() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Whether the model could tag, and only falls short of {@code require}. */
  public boolean isRequirement() {
    return cause == Cause.EXAMPLES || cause == Cause.RECALL;
  }
}
