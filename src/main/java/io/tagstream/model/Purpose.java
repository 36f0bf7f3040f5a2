package io.tagstream.model;

import io.tagstream.data.Input;
import io.tagstream.data.Limits;
import io.tagstream.data.Text;

/** What a model's examples show it to be for. Stored by ordinal. */
enum Purpose {
  UNKNOWN,
  /** Every example has had one item, and some item has been a whole phrase. */
  CLASSIFYING,
  TAGGING;

  Purpose after(Input learned) {
    if (this == TAGGING || learned.size() > 1) {
      return TAGGING;
    }
    boolean phrase =
        this == UNKNOWN
            && !learned.tokens().isEmpty()
            && Text.tokenise(start(learned.tokens().get(0))).size() > 1;
    return phrase ? CLASSIFYING : this;
  }

  private static String start(String text) {
    return text.substring(0, Math.min(text.length(), Limits.LABEL_CHARS));
  }
}
