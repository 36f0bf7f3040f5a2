package io.tagstream.inference;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The pairs of items that are scored together. Each link has two arcs: number {@code 2 * link}
 * along it, and the next one against it. An arc's reverse is therefore {@code arc ^ 1}.
 */
public final class Links {
  private final int[] from;
  private final int[] to;

  /** The arcs that leave each item. */
  private final int[][] arcs;

  private final int[] order;
  private final int[] ranks;

  /** The arc by which the search reached each item; -1 at a root. */
  private final int[] parentArcs;

  private boolean forest = true;

  /** A link from an item to itself only holds a place in the numbering. */
  public Links(int items, int[] from, int[] to) {
    this.from = from;
    this.to = to;
    int[] degrees = new int[items];
    for (int arc = 0; arc < 2 * from.length; arc++) {
      degrees[source(arc)] += source(arc) == target(arc) ? 0 : 1;
    }
    arcs = new int[items][];
    Arrays.setAll(arcs, item -> new int[degrees[item]]);
    for (int arc = 2 * from.length - 1; arc >= 0; arc--) {
      if (source(arc) != target(arc)) {
        arcs[source(arc)][--degrees[source(arc)]] = arc;
      }
    }
    order = new int[items];
    ranks = new int[items];
    parentArcs = new int[items];
    search();
  }

  /** A chain, in which a link has the number of the item that it ends at. */
  public static Links chain(int items) {
    return new Links(
        items,
        IntStream.range(0, items).map(item -> Math.max(item - 1, 0)).toArray(),
        IntStream.range(0, items).toArray());
  }

  private void search() {
    Arrays.fill(ranks, -1);
    int found = 0;
    for (int next = 0, root = 0; next < order.length; next++) {
      while (next == found && ranks[root] >= 0) {
        root++;
      }
      if (next == found) {
        reach(root, -1, found++);
      }
      for (int arc : arcs[order[next]]) {
        if (ranks[target(arc)] < 0) {
          reach(target(arc), arc, found++);
        }
        forest &= spans(arc);
      }
    }
  }

  private void reach(int item, int arc, int rank) {
    order[rank] = item;
    ranks[item] = rank;
    parentArcs[item] = arc;
  }

  public int count() {
    return from.length;
  }

  public int from(int link) {
    return from[link];
  }

  public int to(int link) {
    return to[link];
  }

  public int source(int arc) {
    return (arc & 1) == 0 ? from[arc >> 1] : to[arc >> 1];
  }

  public int target(int arc) {
    return source(arc ^ 1);
  }

  public int[] leaving(int item) {
    return arcs[item];
  }

  /** The items, breadth first. In a forest each then has at most one earlier neighbour. */
  public int[] order() {
    return order;
  }

  /** Whether the arc leads to an item that comes earlier in the order. */
  public boolean leadsBack(int arc) {
    return ranks[target(arc)] < ranks[source(arc)];
  }

  /** Whether the arc's link is in the forest that the search found. */
  public boolean spans(int arc) {
    return parentArcs[target(arc)] == arc || parentArcs[source(arc)] == (arc ^ 1);
  }

  public boolean isForest() {
    return forest;
  }
}
