package io.tagstream.model;

import io.tagstream.data.Chunk;
import io.tagstream.data.Hashing;
import io.tagstream.data.Labels;
import io.tagstream.data.Prediction;
import io.tagstream.data.Tag;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Posterior;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** The calibrated probabilities behind one prediction. */
final class Beliefs {
  private final Posterior posterior;
  private final int size;
  private final float sharpness;
  private final Labels labels;

  Beliefs(Labellings labellings, float sharpness, Labels labels) {
    this.posterior = labellings.times(sharpness).posterior();
    this.size = labellings.size();
    this.sharpness = sharpness;
    this.labels = labels;
  }

  Posterior posterior() {
    return posterior;
  }

  /** The probability of a whole labelling with this score. */
  double confidence(double score) {
    return Math.min(1, StrictMath.exp(sharpness * score - posterior.logPartition()));
  }

  List<Prediction.Span> spans(int[] path) {
    List<Prediction.Span> spans = new ArrayList<>();
    for (Chunk chunk : labels.chunks(path)) {
      spans.add(new Prediction.Span(chunk, confidence(path, chunk)));
    }
    return spans;
  }

  /**
   * The probability that the chunk's items have these labels, and that no other item joins them.
   */
  private double confidence(int[] path, Chunk chunk) {

    int first = chunk.start();
    int last = chunk.end() - 1;
    double probability = posterior.probability(first, path[first]);
    Tag opening = labels.tag(path[first]);
    for (int other : labels.kin(path[first])) {
      if (first > 0 && opening.continues(labels.tag(other))) {
        probability -= posterior.probability(first, other, path[first]);
      }
    }
    for (int item = first + 1; item <= last; item++) {
      probability *= next(item, path[item - 1], path[item]);
    }
    double extended = 0;
    for (int other : labels.kin(path[last])) {
      if (last + 1 < path.length && labels.tag(other).continues(labels.tag(path[last]))) {
        extended += next(last + 1, path[last], other);
      }
    }
    return Math.max(0, Math.min(1, probability * (1 - extended)));
  }

  /** The probability of a label given the one before it. */
  private double next(int item, int previous, int label) {
    double before = posterior.probability(item - 1, previous);
    return before == 0 ? 0 : Math.min(1, posterior.probability(item, previous, label) / before);
  }

  List<Map<String, Double>> marginals() {
    List<Map<String, Double>> marginals = new ArrayList<>();
    for (int item = 0; item < size; item++) {
      Map<String, Double> row = new LinkedHashMap<>();
      for (int label = 0; label < labels.size(); label++) {
        row.put(labels.name(label), posterior.probability(item, label));
      }
      marginals.add(row);
    }
    return marginals;
  }

  List<int[]> samples(int count, long seed) {
    Random random = new Random(Hashing.mix(seed, count));
    return Stream.generate(() -> posterior.sample(random)).limit(count).toList();
  }
}
