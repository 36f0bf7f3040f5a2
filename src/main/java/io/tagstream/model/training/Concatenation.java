package io.tagstream.model.training;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one example of two, as data augmentation. */
final class Concatenation {
  private static final int MAX_ITEMS = 100;

  private Concatenation() {}

  /**
   * The first example followed by the second; just the first, unless both are short texts or tokens
   * with spans.
   */
  static Example orFirst(Example first, Example second) {
    Text firstText = first.input().text();
    Text secondText = second.input().text();
    if (!isPlain(first) || !isPlain(second) || (firstText == null) != (secondText == null)) {
      return first;
    }
    String text =
        firstText == null || secondText == null
            ? null
            : firstText.value() + " " + secondText.value();
    List<String> tokens = new ArrayList<>(first.input().tokens());
    tokens.addAll(second.input().tokens());
    List<@Nullable String> labels = new ArrayList<>(first.labels());
    labels.addAll(second.labels());
    return new Example(
        Input.of(text, tokens, null, null, null),
        labels,
        null,
        Math.min(first.weight(), second.weight()));
  }

  private static boolean isPlain(Example example) {
    Input input = example.input();
    return input.size() > 1
        && input.size() <= MAX_ITEMS
        && input.columns().isEmpty()
        && input.features().isEmpty()
        && input.context().isEmpty()
        && input.edges() == null
        && !example.isPartial()
        && example.labels().stream().anyMatch(label -> requireNonNull(label).startsWith("B-"));
  }
}
