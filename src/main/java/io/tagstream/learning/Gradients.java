package io.tagstream.learning;

import io.tagstream.features.Features;
import io.tagstream.inference.Expectation;
import io.tagstream.inference.Tally;
import io.tagstream.weights.Gains;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;

/** Turns two expectations into the difference of their features. For one thread at a time. */
public final class Gradients {
  /** Probabilities up to this are left out, which keeps rows sparse. */
  private static final float CUTOFF = 0.01f;

  /** An item whose labels are all this close to their targets is left alone. */
  private static final float TOLERANCE = 0.05f;

  /** The cutoff rises for a huge example, so that its step adds no more weights than about this. */
  private static final float MAX_CELLS = 2e6f;

  private final int labels;
  private final float leastCutoff;
  private final float tolerance;
  private final Tally tally;
  private final PairTally pairs;

  private record EdgeRow(long key, Gains gains) {}

  private Gradients(int labels, float cutoff, float tolerance) {
    this.labels = labels;
    this.leastCutoff = cutoff;
    this.tolerance = tolerance;
    this.tally = new Tally(labels);
    this.pairs = new PairTally();
  }

  /** For online steps: leaves out what is too small to matter. */
  public static Gradients sparse(int labels) {
    return new Gradients(labels, CUTOFF, TOLERANCE);
  }

  /** For batch solvers, which need the gradient to match the loss. */
  public static Gradients fine(int labels) {
    return new Gradients(labels, 1e-4f, 0);
  }

  Gradient between(Features features, Expectation toward, Expectation away) {
    int size = features.items();
    float cutoff =
        tolerance == 0 ? leastCutoff : Math.max(leastCutoff, features.count() / MAX_CELLS);
    Gains[] items = new Gains[size + 1];
    for (int item = 0; item < size; item++) {
      toward.addLabels(item, 1, cutoff, tally);
      away.addLabels(item, -1, cutoff, tally);
      items[item] = tally.drain(tolerance);
    }
    for (int item = 0; item < size && features.hasShared(); item++) {
      tally.add(items[item], 1);
    }
    items[size] = tally.drain(0);
    List<EdgeRow> edgeRows = edgeRows(features.edges(), items, toward, away, cutoff);
    return (factor, sink) -> {
      for (int item = 0; item < size; item++) {
        for (int i = item; items[item] != Gains.NONE && i < features.gridSize(); i += size) {
          sink.accept(features.key(i), factor, items[item]);
        }
      }
      for (int i = features.gridSize(); i < features.count(); i++) {
        Gains gains = items[features.item(i)];
        if (gains != Gains.NONE && features.value(i) != 0) {
          sink.accept(features.key(i), factor * features.value(i), gains);
        }
      }
      for (EdgeRow row : edgeRows) {
        sink.accept(row.key, factor, row.gains);
      }
    };
  }

  private List<EdgeRow> edgeRows(
      List<Features.Edge> edges,
      Gains[] items,
      Expectation toward,
      Expectation away,
      float cutoff) {
    List<EdgeRow> rows = new ArrayList<>();
    for (Features.Edge edge : edges) {
      if (items[0] != Gains.NONE) {
        rows.add(new EdgeRow(edge.key(0, Features.Edge.START), items[0]));
      }
      for (int item = 1; item < items.length - 1; item++) {
        if (items[item] != Gains.NONE || items[item - 1] != Gains.NONE) {
          toward.addPairs(item, 1, cutoff, pairs);
          away.addPairs(item, -1, cutoff, pairs);
        }
        if (!edge.isConstant()) {
          pairs.drain(edge, item, rows);
        }
      }
      pairs.drain(edge, 0, rows);
    }
    return rows;
  }

  /** A tally for each previous label. */
  private final class PairTally implements IntFunction<Tally> {
    private final Tally[] tallies = new Tally[labels];
    private final BitSet used = new BitSet();

    @Override
    public Tally apply(int previous) {
      if (tallies[previous] == null) {
        tallies[previous] = new Tally(labels);
      }
      used.set(previous);
      return tallies[previous];
    }

    void drain(Features.Edge edge, int item, List<EdgeRow> rows) {
      for (int previous = used.nextSetBit(0);
          previous >= 0;
          previous = used.nextSetBit(previous + 1)) {
        Gains gains = tallies[previous].drain(0);
        if (gains != Gains.NONE) {
          rows.add(new EdgeRow(edge.key(item, previous), gains));
        }
      }
      used.clear();
    }
  }
}
