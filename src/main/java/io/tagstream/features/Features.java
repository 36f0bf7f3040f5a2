package io.tagstream.features;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Hashing;
import io.tagstream.data.Limits;
import io.tagstream.math.RowGather;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The features of one input, each a key, an item and a value. The buffers are reused from one input
 * to the next.
 *
 * <p>First comes a grid, in which every rule gives every item a feature of value 1: rule {@code r}
 * at item {@code i} is feature {@code r * items + i}. The loose features that follow have any item
 * and value; there the item numbered {@link #items()} stands for all items at once.
 */
public final class Features {
  private static final int INITIAL = 1024;
  private static final int MAX_KEPT = 1 << 18;

  private long[] grid = new long[INITIAL];
  private RowGather picks = new RowGather(INITIAL);
  private int gridSize;
  private long[] looseKeys = new long[INITIAL];
  private int[] looseItems = new int[INITIAL];
  private float[] looseValues = new float[INITIAL];
  private int loose;
  private int items;
  private boolean shared;
  private final List<Edge> edges = new ArrayList<>();
  private @Nullable TypedEdges graph;
  private int firstNumber;
  private int plain;
  private final @Nullable List<String> names;
  private final List<String> looseNames = new ArrayList<>();

  /** A feature of the step into each item. A constant one has a single key for every step. */
  public record Edge(boolean isConstant, long[] keys, IntFunction<String> names) {
    /** Stands for the label before the first item. */
    public static final int START = -1;

    /** The row of weights for stepping into an item from a label. */
    public long key(int item, int previous) {
      return Hashing.mix(keys[isConstant ? 0 : item], previous);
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
    return gridSize + loose;
  }

  /** How many features are in the grid. */
  public int gridSize() {
    return gridSize;
  }

  /** The grid's keys, not to be changed. */
  public long[] grid() {
    return grid;
  }

  /** Room for the row of each of the grid's keys, for whoever looks them up. */
  public RowGather picks() {
    return picks;
  }

  public long key(int feature) {
    return feature < gridSize ? grid[feature] : looseKeys[feature - gridSize];
  }

  public int item(int feature) {
    return feature < gridSize ? feature % items : looseItems[feature - gridSize];
  }

  public float value(int feature) {
    return feature < gridSize ? 1 : looseValues[feature - gridSize];
  }

  public String name(int feature) {
    return feature < gridSize
        ? requireNonNull(names).get(feature)
        : looseNames.get(feature - gridSize);
  }

  /** Whether any feature belongs to all items at once. */
  public boolean hasShared() {
    return shared;
  }

  /** The features of a chain's steps; a graph has none. */
  public List<Edge> edges() {
    return edges;
  }

  /** Null for a chain. */
  public @Nullable TypedEdges graph() {
    return graph;
  }

  /** For each item, its own features that no kernel or conjunction has made. */
  public int[][] plainByItem() {
    return byItem(0);
  }

  /**
   * What a kernel works on: each item's numbers, or without any in the input, its other features.
   */
  int[][] coordinatesByItem() {
    return byItem(firstNumber < plain ? firstNumber : 0);
  }

  private int[][] byItem(int first) {
    int[] counts = new int[items + 1];
    for (int feature = first; feature < plain; feature++) {
      counts[item(feature)] += key(feature) == FeatureTemplate.BIAS.seed() ? 0 : 1;
    }
    int[][] lists = new int[items][];
    Arrays.setAll(lists, item -> new int[counts[item]]);
    for (int feature = plain - 1; feature >= first; feature--) {
      int item = item(feature);
      if (item < items && key(feature) != FeatureTemplate.BIAS.seed()) {
        lists[item][--counts[item]] = feature;
      }
    }
    return lists;
  }

  int firstNumber() {
    return firstNumber;
  }

  /** The input's own numbers come next. */
  void startNumbers() {
    firstNumber = count();
  }

  /** What comes next is made of the features so far. */
  void endPlain() {
    plain = count();
  }

  boolean isNamed() {
    return names != null;
  }

  /** The factor that gives some features, together with a bias, a length of 1. */
  float unit(int[] chosen) {
    double squares = 1;
    for (int feature : chosen) {
      squares += value(feature) * value(feature);
    }
    return (float) (1 / Math.sqrt(squares));
  }

  /** Multiplies the values of those that are the input's numbers, which would drown a kernel. */
  void scaleNumbers(int[] chosen, float factor) {
    for (int feature : chosen) {
      if (feature >= firstNumber) {
        looseValues[feature - gridSize] *= factor;
      }
    }
  }

  /** Multiplies the values of the loose features. */
  void scale(float factor) {
    for (int i = 0; i < loose; i++) {
      looseValues[i] *= factor;
    }
  }

  void reset(int size, @Nullable TypedEdges typedEdges) {
    if (grid.length + looseKeys.length > MAX_KEPT) {
      resizeGrid(INITIAL);
      resizeLoose(INITIAL);
    }
    items = size;
    loose = 0;
    shared = false;
    gridSize = 0;
    edges.clear();
    graph = typedEdges;
    looseNames.clear();
  }

  void add(long key, int item, float value, Supplier<String> name) {
    Limits.check(count() + 1, Limits.FEATURES, "features in one sequence");
    if (loose == looseKeys.length) {
      resizeLoose(2 * loose);
    }
    looseKeys[loose] = key;
    looseItems[loose] = item;
    looseValues[loose++] = value;
    shared |= item == items;
    if (names != null) {
      looseNames.add(name.get());
    }
  }

  /** Adds each rule's feature for every item. */
  void add(List<FeatureTemplate> more, TokenColumns sheet) {
    for (int i = 0; i < more.size(); i++) {
      add(more.get(i), sheet);
    }
  }

  void add(FeatureTemplate rule, TokenColumns sheet) {
    if (rule.isEdge() && graph != null) {
      return;
    }
    if (rule.isEdge()) {
      long[] edgeKeys = new long[rule.cells().isEmpty() ? 1 : items];
      rule.hash(sheet, edgeKeys, 0, edgeKeys.length);
      edges.add(new Edge(rule.cells().isEmpty(), edgeKeys, item -> rule.describe(sheet, item)));
      return;
    }
    Limits.check(count() + items, Limits.FEATURES, "features in one sequence");
    if (gridSize + items > grid.length) {
      resizeGrid(Math.min(2 * (gridSize + items), Limits.FEATURES));
    }
    rule.hash(sheet, grid, gridSize, items);
    gridSize += items;
    for (int item = 0; names != null && item < items; item++) {
      names.add(rule.describe(sheet, item));
    }
  }

  private void resizeGrid(int length) {
    grid = Arrays.copyOf(grid, length);
    picks = new RowGather(length);
  }

  private void resizeLoose(int length) {
    looseKeys = Arrays.copyOf(looseKeys, length);
    looseItems = Arrays.copyOf(looseItems, length);
    looseValues = Arrays.copyOf(looseValues, length);
  }
}
