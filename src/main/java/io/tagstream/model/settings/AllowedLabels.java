package io.tagstream.model.settings;

import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.data.SpanLabel;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The labels and span types that a model may learn; any, if none is listed. */
public final class AllowedLabels {

  private final Set<String> listed = new TreeSet<>();

  /** From a list with commas between; a comma within a label has a backslash before it. */
  AllowedLabels(String list) {
    listed.addAll(Setting.toList(list));
    Limits.check(listed.size(), Limits.LABELS, "labels in the setting labels");
    listed.forEach(
        label -> Limits.check(label.length(), Limits.LABEL_CHARS, "characters in a label"));
  }

  /** The list in canonical form. */
  public String text() {
    return Setting.fromList(listed);
  }

  public boolean allows(@Nullable String label) {
    return listed.isEmpty()
        || label == null
        || label.equals(SpanLabel.OUTSIDE_LABEL)
        || listed.contains(label)
        || listed.contains(SpanLabel.of(label).type());
  }

  public void check(List<@Nullable String> labels) {
    if (listed.isEmpty()) {
      return;
    }
    for (String label : labels) {
      if (label != null && !allows(label)) {
        throw new Refusal(
            "label "
                + Refusal.quote(label)
                + " is not allowed by the setting labels"
                + hint(label));
      }
    }
  }

  /** The list may hold span types, whole labels, or both. */
  private String hint(String label) {
    String type = SpanLabel.of(label).type();
    String ofType = type.isEmpty() ? "" : Setting.hint(type, listed);
    return ofType.isEmpty() ? Setting.hint(label, listed) : ofType;
  }
}
