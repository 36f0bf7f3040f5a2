package io.tagstream.data;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of items, checked. {@code tokens} is empty when the items are features alone, and
 * {@code features} when there are none. With {@code edges}, even none, the items form a graph and
 * not a chain.
 */
public record Input(
    @Nullable Text text,
    List<String> tokens,
    List<List<String>> columns,
    List<Map<String, Double>> features,
    Map<String, String> context,
    @Nullable List<Edge> edges) {

  public Input {
    int size = Math.max(tokens.size(), features.size());
    Limits.check(size, Limits.ITEMS, "items");
    Limits.check(columns.size(), Limits.COLUMNS, "columns");
    if (edges != null) {
      Edge.check(edges, size);
    }
    for (int i = 0; i < columns.size(); i++) {
      requireOneEach(tokens.size(), "tokens", columns.get(i).size(), "values in column " + (i + 1));
    }
    for (int i = 0; i < features.size(); i++) {
      for (Map.Entry<String, Double> feature : features.get(i).entrySet()) {
        if (!Double.isFinite(feature.getValue())) {
          throw new Refusal(
              "feature "
                  + Refusal.quote(feature.getKey())
                  + " of item "
                  + i
                  + " is not finite: "
                  + feature.getValue());
        }
      }
    }
  }

  public Input(
      @Nullable Text text,
      List<String> tokens,
      List<List<String>> columns,
      List<Map<String, Double>> features,
      Map<String, String> context) {
    this(text, tokens, columns, features, context, null);
  }

  /** An input from a record's fields, any of which may be absent. */
  public static Input of(
      @Nullable String text,
      @Nullable List<String> tokens,
      @Nullable List<List<String>> columns,
      @Nullable List<Map<String, Double>> features,
      @Nullable Map<String, String> context) {
    if (text == null && tokens == null && features == null) {
      throw new Refusal("the record needs text, tokens or features");
    }
    Text placed = null;
    if (text != null) {
      placed = tokens == null ? Text.tokenise(text) : Text.align(text, tokens);
    }
    List<String> items = tokens == null && placed != null ? placed.tokens() : tokens;
    if (items != null && features != null) {
      requireOneEach(items.size(), "tokens", features.size(), "feature maps");
    }
    return new Input(
        placed,
        requireNonNullElse(items, List.of()),
        requireNonNullElse(columns, List.of()),
        requireNonNullElse(features, List.of()),
        requireNonNullElse(context, Map.of()));
  }

  public static Input ofText(String text) {
    return of(text, null, null, null, null);
  }

  public static Input ofTokens(List<String> tokens) {
    return of(null, tokens, null, null, null);
  }

  /** The same items as a graph, or with null as a chain. */
  public Input withEdges(@Nullable List<Edge> others) {
    return others == null && edges == null
        ? this
        : new Input(text, tokens, columns, features, context, others);
  }

  public int size() {
    return Math.max(tokens.size(), features.size());
  }

  /** Refuses a list that does not have one entry for each item. */
  void requireOnePerItem(int count, String what) {
    requireOneEach(size(), features.isEmpty() ? "tokens" : "items", count, what);
  }

  private static void requireOneEach(int items, String itemName, int count, String what) {
    if (count != items) {
      throw new Refusal(items + " " + itemName + " but " + count + " " + what);
    }
  }
}
