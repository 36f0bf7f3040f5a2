package io.tagstream.features;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Hashing;
import io.tagstream.data.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The features of one input, as a flat list of (key, item, value). The item numbered {@link
 * #items()} stands for all items at once. The buffers are reused from one input to the next.
 */
public final class Features {
  private static final int INITIAL = 1024;
  private static final int MAX_KEPT = 1 << 18;

  private long[] keys = new long[INITIAL];
  private int[] owners = new int[INITIAL];
  private float[] values = new float[INITIAL];
  private int count;
  private int items;
  private boolean shared;
  private final List<Edge> edges = new ArrayList<>();
  private final @Nullable List<String> names;

  /** A feature of the step into each item. A constant one has a single key for every step. */
  public record Edge(boolean isConstant, long[] keys, IntFunction<String> names) {
    /** Stands for the label before the first item. */
    public static final int START = -1;

    /** The row of weights for stepping into an item from a label. */
    public long key(int item, int previous) {
      return Hashing.mix(keys[isConstant() ? 0 : item], previous);
    }
  }

  public Features() {
    this(null);
  }

  private Features(@Nullable List<String> names) {
    this.names = names;
  }

  /** A buffer that also records each feature's name. */
  public static Features named() {
    return new Features(new ArrayList<>());
  }

  public int items() {
    return items;
  }

  public int count() {
    return count;
  }

  public long key(int feature) {
    return keys[feature];
  }

  public int item(int feature) {
    return owners[feature];
  }

  public float value(int feature) {
    return values[feature];
  }

  public String name(int feature) {
    return requireNonNull(names).get(feature);
  }

  /** Whether any feature belongs to all items at once. */
  public boolean hasShared() {
    return shared;
  }

  public List<Edge> edges() {
    return edges;
  }

  void reset(int size) {
    if (keys.length > MAX_KEPT) {
      resize(INITIAL);
    }
    items = size;
    count = 0;
    shared = false;
    edges.clear();
  }

  void add(long key, int item, float value, Supplier<String> name) {
    reserve(1);
    keys[count] = key;
    owners[count] = item;
    values[count++] = value;
    shared |= item == items;
    if (names != null) {
      names.add(name.get());
    }
  }

  /** Adds the rule's feature for every item. */
  void add(Rule rule, Sheet sheet) {
    if (rule.isEdge()) {
      long[] edgeKeys = new long[rule.cells().isEmpty() ? 1 : items];
      rule.hash(sheet, edgeKeys, 0, edgeKeys.length);
      edges.add(new Edge(rule.cells().isEmpty(), edgeKeys, item -> rule.describe(sheet, item)));
      return;
    }
    reserve(items);
    rule.hash(sheet, keys, count, items);
    for (int item = 0; item < items; item++) {
      owners[count + item] = item;
      values[count + item] = 1;
    }
    count += items;
    for (int item = 0; names != null && item < items; item++) {
      names.add(rule.describe(sheet, item));
    }
  }

  void add(List<Rule> rules, Sheet sheet) {
    for (Rule rule : rules) {
      add(rule, sheet);
    }
  }

  private void reserve(int more) {
    if (count + more > keys.length) {
      Limits.check(count + more, Limits.FEATURES, "features in one sequence");
      resize(Math.min(2 * (count + more), Limits.FEATURES));
    }
  }

  private void resize(int length) {
    keys = Arrays.copyOf(keys, length);
    owners = Arrays.copyOf(owners, length);
    values = Arrays.copyOf(values, length);
  }
}
