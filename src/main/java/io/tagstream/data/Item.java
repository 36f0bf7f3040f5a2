package io.tagstream.data;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One item of a sequence that arrives one item at a time. */
public record Item(@Nullable String token, @Nullable Map<String, Double> features) {
  public Item {
    if (token == null && features == null) {
      throw new Refusal("an event needs a token or features");
    }
  }

  /** The items as one input. Where only some have a token or features, the rest get empty ones. */
  public static Input input(List<Item> items) {
    List<String> tokens = items.stream().map(item -> requireNonNullElse(item.token, "")).toList();
    List<Map<String, Double>> features =
        items.stream()
            .map(item -> requireNonNullElse(item.features, Map.<String, Double>of()))
            .toList();
    return Input.of(
        null,
        items.stream().anyMatch(item -> item.token != null) ? tokens : null,
        null,
        items.stream().anyMatch(item -> item.features != null) ? features : null,
        null);
  }
}
