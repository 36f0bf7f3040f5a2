package io.tagstream.learning;

import io.tagstream.data.Labels;
import io.tagstream.data.SpanLabel;
import io.tagstream.math.SparseAccumulator;
import io.tagstream.math.SparseVector;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Lets span labels share evidence. Part of a label's gradient goes to the other labels of its span
 * type, and part to the other labels with its prefix. The weights keep their shape, so serving pays
 * nothing for it.
 */
public final class LabelTying {
  public static final LabelTying NONE = new LabelTying(new Labels(List.of()));

  private static final float TYPE_SHARE = 0.4f;
  private static final float PREFIX_SHARE = 0.05f;

  private final Labels labels;
  private final Map<SpanLabel.Place, int[]> byPrefix = new EnumMap<>(SpanLabel.Place.class);

  public LabelTying(Labels labels) {
    this.labels = labels;
    for (SpanLabel.Place place : SpanLabel.Place.values()) {
      int[] group =
          IntStream.range(0, labels.size())
              .filter(label -> labels.spanLabel(label).place() == place)
              .toArray();
      if (place != SpanLabel.Place.OUTSIDE && group.length > 0) {
        byPrefix.put(place, group);
      }
    }
  }

  /**
   * The deltas with their shares for other labels. Sharing by prefix touches most labels, so it is
   * only for rows that are dense anyway. The accumulator must be empty.
   */
  SparseVector spread(SparseVector deltas, boolean byPrefixToo, SparseAccumulator accumulator) {
    if (byPrefix.isEmpty() || deltas == SparseVector.NONE) {
      return deltas;
    }
    float[] prefixSums = new float[SpanLabel.Place.values().length];
    accumulator.add(deltas, 1);
    for (int i = 0; i < deltas.size(); i++) {
      int label = deltas.labels()[i];
      SpanLabel spanLabel = labels.spanLabel(label);
      if (!spanLabel.isOutside()) {
        prefixSums[spanLabel.place().ordinal()] += deltas.amounts()[i];
        for (int other : labels.ofSameType(label)) {
          if (other != label) {
            accumulator.add(other, TYPE_SHARE * deltas.amounts()[i]);
          }
        }
      }
    }
    if (byPrefixToo) {
      byPrefix.forEach(
          (place, group) -> {
            for (int label : group) {
              accumulator.add(label, PREFIX_SHARE * prefixSums[place.ordinal()]);
            }
          });
    }
    return accumulator.drain(0);
  }
}
