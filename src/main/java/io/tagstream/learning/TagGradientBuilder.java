package io.tagstream.learning;

import io.tagstream.features.Features;
import io.tagstream.inference.Expectation;
import io.tagstream.inference.tagset.TagPairs;
import io.tagstream.math.SparseAccumulator;
import io.tagstream.math.SparseVector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The gradients of a tag set, where a row of weights has a column for each tag's presence. */
final class TagGradientBuilder extends GradientBuilder {
  private final TagPairs pairs;
  private final SparseAccumulator choice = new SparseAccumulator(2);
  private final SparseAccumulator ignored = new SparseAccumulator(2);

  TagGradientBuilder(TagPairs pairs, Precision precision) {
    super(pairs.tags(), precision, LabelTying.NONE);
    this.pairs = pairs;
  }

  @Override
  SparseVector[] byItem(Features features, Expectation toward, Expectation away) {
    float cutoff = cutoff(features);
    for (int tag = 0; tag < pairs.tags(); tag++) {
      toward.addLabels(tag, 1, cutoff, choice);
      away.addLabels(tag, -1, cutoff, choice);
      addPresence(tag);
    }
    return new SparseVector[] {
      largest(accumulator.drain(0), maxLabels(features)), SparseVector.NONE
    };
  }

  /** Bounds the tags that one step updates: missed tags come first, then the largest deltas. */
  private SparseVector largest(SparseVector deltas, int maxLabels) {
    if (deltas.size() <= maxLabels) {
      return deltas;
    }
    float[] amounts = deltas.amounts();
    IntStream.range(0, deltas.size())
        .boxed()
        .sorted(
            Comparator.comparing((Integer i) -> amounts[i] < 0)
                .thenComparing(i -> -Math.abs(amounts[i])))
        .limit(maxLabels)
        .forEach(i -> accumulator.add(deltas.labels()[i], amounts[i]));
    return accumulator.drain(0);
  }

  @Override
  List<PairRow> pairRows(
      Features features, SparseVector[] items, Expectation toward, Expectation away) {
    List<PairRow> rows = new ArrayList<>();
    IntFunction<SparseAccumulator> afterPresence = first -> first == 1 ? choice : ignored;
    for (int pair = 0; pair < pairs.count() && items[0] != SparseVector.NONE; pair++) {
      toward.addPairs(pair, 1, precision.cutoff, afterPresence);
      away.addPairs(pair, -1, precision.cutoff, afterPresence);
      addPresence(pairs.greater()[pair]);
      if (!accumulator.isEmpty()) {
        rows.add(new PairRow(pairs.key(pair), accumulator.drain(0)));
      }
    }
    ignored.drain(0);
    return rows;
  }

  /** Moves what was counted for label 1 to a tag's column. */
  private void addPresence(int column) {
    SparseVector deltas = choice.drain(0);
    for (int i = 0; i < deltas.size(); i++) {
      if (deltas.labels()[i] == 1 && Math.abs(deltas.amounts()[i]) > precision.tolerance) {
        accumulator.add(column, deltas.amounts()[i]);
      }
    }
  }
}
