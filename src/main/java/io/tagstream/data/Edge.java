package io.tagstream.data;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Joins two items of a graph. Edges of one type share a table of weights. */
public record Edge(int from, int to, String type) {

  /** Refuses edges that do not fit so many items. */
  static void check(List<Edge> edges, int items) {
    Limits.check(edges.size(), Limits.EDGES, "edges");
    Set<String> types = new HashSet<>();
    for (int i = 0; i < edges.size(); i++) {
      Edge edge = edges.get(i);
      if (Math.min(edge.from, edge.to) < 0 || Math.max(edge.from, edge.to) >= items) {
        throw new Refusal(
            "edges["
                + i
                + "], from "
                + edge.from
                + " to "
                + edge.to
                + ", is out of range: the input has "
                + items
                + " items, counted from 0");
      }
      if (edge.from == edge.to) {
        throw new Refusal("edges[" + i + "] joins item " + edge.from + " to itself");
      }
      Limits.check(edge.type.length(), Limits.LABEL_CHARS, "characters in an edge type");
      types.add(edge.type);
    }
    Limits.check(types.size(), Limits.EDGE_TYPES, "edge types in one input");
  }
}
