package io.tagstream.eval;

import io.tagstream.data.Chunk;
import io.tagstream.data.Example;
import io.tagstream.data.Tag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Accuracy over items, and precision and recall by conlleval's rules: over spans where the labels
 * mark spans, and otherwise over items that are not {@code O}.
 */
public final class Scores {
  private static final int GOLD = 0;
  private static final int FOUND = 1;
  private static final int CORRECT = 2;

  private final Map<String, long[]> bySpanType = new HashMap<>();
  private final Map<String, Label> byLabel = new HashMap<>();
  private long sequences;
  private long items;
  private long correctItems;

  private record Label(Tag tag, long[] counts) {}

  /**
   * Scores one sequence. Items with an unknown label, and types that the example does not cover,
   * count neither way. An empty prediction has every item wrong.
   */
  public void add(Example example, List<String> predicted) {
    sequences++;
    List<Tag> goldTags = new ArrayList<>(example.labels().size());
    List<Tag> foundTags = new ArrayList<>(example.labels().size());
    for (int item = 0; item < example.labels().size(); item++) {
      String name = example.labels().get(item);
      Label gold = name == null ? null : label(name);
      Label found = gold == null || predicted.isEmpty() ? null : label(predicted.get(item));
      if (gold != null && found != null && isUncovered(example, gold, found)) {
        found = gold;
      }
      if (gold != null) {
        addItem(gold, found);
      }
      goldTags.add(gold == null ? Tag.OUTSIDE : gold.tag);
      foundTags.add(found == null ? Tag.OUTSIDE : found.tag);
    }
    addSpans(Chunk.of(goldTags), Chunk.of(foundTags));
  }

  private static boolean isUncovered(Example example, Label gold, Label found) {
    List<String> covers = example.covers();
    return covers != null
        && gold.tag.isOutside()
        && !found.tag.isOutside()
        && !covers.contains(found.tag.type());
  }

  private Label label(String name) {
    return byLabel.computeIfAbsent(name, unused -> new Label(Tag.of(name), new long[3]));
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

  public boolean countsSpans() {
    return Tag.markSpans(byLabel.keySet());
  }

  /** Counts for each span type, or for each label where there are no spans. */
  public SortedMap<String, Counts> byType() {
    SortedMap<String, Counts> types = new TreeMap<>();
    if (countsSpans()) {
      bySpanType.forEach((type, counts) -> types.put(type, counts(counts)));
    } else {
      byLabel.forEach((name, label) -> types.put(name, counts(label.counts)));
      types.remove(Tag.OUTSIDE_LABEL);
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
