package io.tagstream.model.settings;

import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.data.SpanLabel;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** The labels and span types that a model may learn; any, if none is listed. */
public final class AllowedLabels {
  private static final Pattern SEPARATOR = Pattern.compile("(?<!\\\\),");

  private final Set<String> listed = new TreeSet<>();

  /** From a list with commas between; a comma within a label has a backslash before it. */
  AllowedLabels(String list) {
    SEPARATOR
        .splitAsStream(list)
        .map(label -> label.strip().replace("\\,", ","))
        .filter(label -> !label.isEmpty())
        .forEach(listed::add);
    Limits.check(listed.size(), Limits.LABELS, "labels in the setting labels");
    listed.forEach(
        label -> Limits.check(label.length(), Limits.LABEL_CHARS, "characters in a label"));
  }

  /** The list in canonical form. */
  public String text() {
    // The space keeps a label's last backslash from joining it to the next.
    return listed.stream()
        .map(label -> label.replace(",", "\\,") + (label.endsWith("\\") ? " " : ""))
        .collect(Collectors.joining(","));
  }

  public boolean allows(@Nullable String label) {
    return listed.isEmpty()
        || label == null
        || label.equals(SpanLabel.OUTSIDE_LABEL)
        || listed.contains(label)
        || listed.contains(SpanLabel.of(label).type());
  }

  public void check(List<@Nullable String> labels) {
    for (String label : labels) {
      if (label != null && !allows(label)) {
        throw new Refusal(
            "label "
                + Refusal.quote(label)
                + " is not allowed by the setting labels; the nearest is "
                + Refusal.quote(nearest(label)));
      }
    }
  }

  private String nearest(String label) {
    String type = SpanLabel.of(label).type();
    return Collections.min(
        listed,
        Comparator.comparingInt(
            other ->
                distance(
                    type.isEmpty() || !SpanLabel.of(other).isOutside() ? label : type, other)));
  }

  private static int distance(String one, String other) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(one.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
  }
}
