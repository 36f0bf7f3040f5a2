package io.tagstream.eval;

import io.tagstream.data.Chunk;
import io.tagstream.data.Example;
import io.tagstream.data.SpanLabel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Accuracy over items, and precision and recall by conlleval's rules: over spans where the labels
 * mark spans, and otherwise over items that are not {@code O}. An example with tags is one item,
 * which is right if all its tags are, and precision and recall are over tags.
 */
public final class Evaluation {
  private static final int GOLD = 0;
  private static final int FOUND = 1;
  private static final int CORRECT = 2;

  private final Map<String, long[]> bySpanType = new HashMap<>();
  private final Map<String, Label> byLabel = new HashMap<>();
  private long sequences;
  private long items;
  private long correctItems;

  // Examples whose every tag was looked for, and the tags looked for in the others.
  private long wholeSets;
  private long coveredTags;
  private boolean tagged;

  private record Label(SpanLabel spanLabel, long[] counts) {}

  /**
   * Scores one sequence. Items with an unknown label, and types that the example does not cover,
   * count neither way. An empty prediction has every item wrong.
   */
  public void add(Example example, List<String> predicted) {
    sequences++;
    List<String> tags = example.tags();
    if (tags == null) {
      addLabels(example, predicted);
    } else {
      addTags(new HashSet<>(tags), example.covers(), new HashSet<>(predicted));
    }
  }

  private void addTags(Set<String> gold, @Nullable List<String> covers, Set<String> found) {
    tagged = true;
    if (covers == null) {
      wholeSets++;
    } else {
      Set<String> judged = new HashSet<>(covers);
      judged.addAll(gold);
      coveredTags += judged.size();
      found.retainAll(judged);
    }
    gold.forEach(tag -> label(tag).counts[GOLD]++);
    for (String tag : found) {
      label(tag).counts[FOUND]++;
      label(tag).counts[CORRECT] += gold.contains(tag) ? 1 : 0;
    }
    items++;
    correctItems += gold.equals(found) ? 1 : 0;
  }

  private void addLabels(Example example, List<String> predicted) {
    List<SpanLabel> goldSpanLabels = new ArrayList<>(example.labels().size());
    List<SpanLabel> foundSpanLabels = new ArrayList<>(example.labels().size());
    for (int item = 0; item < example.labels().size(); item++) {
      String name = example.labels().get(item);
      Label gold = name == null ? null : label(name);
      Label found = null;
      if (gold != null && !predicted.isEmpty()) {
        found = predicted.get(item).equals(name) ? gold : label(predicted.get(item));
      }
      if (gold != null && found != null && isUncovered(example, gold, found)) {
        found = gold;
      }
      if (gold != null) {
        addItem(gold, found);
      }
      goldSpanLabels.add(gold == null ? SpanLabel.OUTSIDE : gold.spanLabel);
      foundSpanLabels.add(found == null ? SpanLabel.OUTSIDE : found.spanLabel);
    }
    addSpans(Chunk.of(goldSpanLabels), Chunk.of(foundSpanLabels));
  }

  private static boolean isUncovered(Example example, Label gold, Label found) {
    List<String> covers = example.covers();
    return covers != null
        && gold.spanLabel.isOutside()
        && !found.spanLabel.isOutside()
        && !covers.contains(found.spanLabel.type());
  }

  private Label label(String name) {
    return byLabel.computeIfAbsent(name, added -> new Label(SpanLabel.of(added), new long[3]));
  }

  private void addItem(Label gold, @Nullable Label found) {
    items++;
    gold.counts[GOLD]++;
    if (found != null) {
      found.counts[FOUND]++;
    }
    if (found == gold) {
      gold.counts[CORRECT]++;
      correctItems++;
    }
  }

  private void addSpans(List<Chunk> gold, List<Chunk> found) {
    gold.forEach(chunk -> spanCounts(chunk)[GOLD]++);
    int next = 0;
    for (Chunk chunk : found) {
      while (next < gold.size() && gold.get(next).start() < chunk.start()) {
        next++;
      }
      long[] counts = spanCounts(chunk);
      counts[FOUND]++;
      counts[CORRECT] += next < gold.size() && gold.get(next).equals(chunk) ? 1 : 0;
    }
  }

  private long[] spanCounts(Chunk chunk) {
    return bySpanType.computeIfAbsent(chunk.type(), unused -> new long[3]);
  }

  public long sequences() {
    return sequences;
  }

  public long items() {
    return items;
  }

  public long correctItems() {
    return correctItems;
  }

  public double accuracy() {
    return Counts.ratio(correctItems, items);
  }

  boolean countsTags() {
    return tagged;
  }

  /** The share of wrong choices for or against a tag, among all tags given or predicted. */
  double hammingLoss() {
    Counts total = total();
    return Counts.ratio(
        total.gold() + total.found() - 2 * total.correct(),
        wholeSets * byLabel.size() + coveredTags);
  }

  public boolean countsSpans() {
    return !tagged && SpanLabel.markSpans(byLabel.keySet());
  }

  /** Counts for each span type, or for each label where there are no spans. */
  public SortedMap<String, Counts> byType() {
    SortedMap<String, Counts> types = new TreeMap<>();
    if (countsSpans()) {
      bySpanType.forEach((type, counts) -> types.put(type, counts(counts)));
    } else {
      byLabel.forEach((name, label) -> types.put(name, counts(label.counts)));
      types.keySet().removeIf(name -> !tagged && name.equals(SpanLabel.OUTSIDE_LABEL));
    }
    return types;
  }

  public Counts total() {
    return byType().values().stream().reduce(Counts.NONE, Counts::plus);
  }

  private static Counts counts(long[] counts) {
    return new Counts(counts[GOLD], counts[FOUND], counts[CORRECT]);
  }
}
