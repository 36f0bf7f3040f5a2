package io.tagstream.features;

import io.tagstream.data.Edge;
import io.tagstream.data.Hashing;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A graph's edges, each with the number of its type. The arrays are not to be changed. */
public record TypedEdges(int[] from, int[] to, int[] types, List<String> names, long[] keys) {
  private static final long SEED = Hashing.of("edge");

  static TypedEdges of(List<Edge> edges) {
    Map<String, Integer> numbers = new LinkedHashMap<>();
    int[] types = new int[edges.size()];
    for (int edge = 0; edge < types.length; edge++) {
      int next = numbers.size();
      types[edge] = numbers.computeIfAbsent(edges.get(edge).type(), unused -> next);
    }
    return new TypedEdges(
        edges.stream().mapToInt(Edge::from).toArray(),
        edges.stream().mapToInt(Edge::to).toArray(),
        types,
        List.copyOf(numbers.keySet()),
        numbers.keySet().stream().mapToLong(name -> Hashing.mix(SEED, Hashing.of(name))).toArray());
  }

  /** The row of weights for the label at the end of such an edge, given the one at its start. */
  public long key(int type, int label) {
    return Hashing.mix(keys[type], label);
  }
}
