package io.tagstream.features;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Hashing;
import io.tagstream.data.Limits;
import io.tagstream.math.RowGather;
import io.tagstream.rules.RuleMatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The features of one input, each a key, an item and a value. The buffers are reused from one input
 * to the next.
 *
 * <p>First comes a grid, in which every template gives every item a feature of value 1: template
 * {@code t} at item {@code i} is feature {@code t * items + i}. The sparse features that follow
 * have any item and value; there the item numbered {@link #items()} stands for all items at once.
 * Apart from both are the {@link DenseBlock}s.
 */
public final class Features {
  private static final int INITIAL = 1024;
  private static final int MAX_KEPT = 1 << 18;

  private long[] grid = new long[INITIAL];
  private RowGather gather = new RowGather(INITIAL);
  private int gridSize;
  private long[] sparseKeys = new long[INITIAL];
  private int[] sparseItems = new int[INITIAL];
  private float[] sparseValues = new float[INITIAL];
  private int sparseCount;
  private int items;
  private boolean shared;
  private final List<Transition> transitions = new ArrayList<>();
  private final List<DenseBlock> blocks = new ArrayList<>();
  private @Nullable BitSet withLearnedVectors;
  private List<RuleMatch> ruleMatches = List.of();
  private @Nullable TypedEdges graph;
  private int firstNumeric;
  private int baseCount;
  private final @Nullable List<String> names;
  private final List<String> sparseNames = new ArrayList<>();

  /** A feature of the transition into each item. A constant one has a single key for them all. */
  public record Transition(boolean isConstant, long[] keys, IntFunction<String> names) {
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
    return gridSize + sparseCount;
  }

  /** How many features are in the grid. */
  public int gridSize() {
    return gridSize;
  }

  /** The grid's keys, not to be changed. */
  public long[] grid() {
    return grid;
  }

  /** A reusable buffer for looking up the row of each of the grid's keys. */
  public RowGather gather() {
    return gather;
  }

  public long key(int feature) {
    return feature < gridSize ? grid[feature] : sparseKeys[feature - gridSize];
  }

  public int item(int feature) {
    return feature < gridSize ? feature % items : sparseItems[feature - gridSize];
  }

  public float value(int feature) {
    return feature < gridSize ? 1 : sparseValues[feature - gridSize];
  }

  public String name(int feature) {
    return feature < gridSize
        ? requireNonNull(names).get(feature)
        : sparseNames.get(feature - gridSize);
  }

  /** Whether any feature belongs to all items at once. */
  public boolean hasShared() {
    return shared;
  }

  /** The features of a chain's transitions; a graph has none. */
  public List<Transition> transitions() {
    return transitions;
  }

  public List<DenseBlock> blocks() {
    return blocks;
  }

  /** What the model's rules match in the input, overlaps included. */
  public List<RuleMatch> ruleMatches() {
    return ruleMatches;
  }

  void setRuleMatches(List<RuleMatch> matches) {
    ruleMatches = matches;
  }

  void setWithLearnedVectors(BitSet present) {
    withLearnedVectors = present;
  }

  /**
   * Takes their learned vectors from one in so many items of a sequence, as if their words were
   * new.
   */
  public void dropLearnedVectors(long seed, int oneIn) {
    BitSet present = withLearnedVectors;
    for (int item = 0; present != null && items > 1 && item < items; item++) {
      if (Hashing.draw(seed, item, oneIn) == 0) {
        present.clear(item);
      }
    }
  }

  /** Null for a chain. */
  public @Nullable TypedEdges graph() {
    return graph;
  }

  /** For each item, its base features: those that no {@link FeatureExpansion} has made. */
  public int[][] baseByItem() {
    return byItem(0);
  }

  /** A kernel's input: each item's numeric features, or its base features if there are none. */
  int[][] coordinatesByItem() {
    return byItem(firstNumeric < baseCount ? firstNumeric : 0);
  }

  private int[][] byItem(int first) {
    int[] counts = new int[items + 1];
    for (int feature = first; feature < baseCount; feature++) {
      counts[item(feature)] += key(feature) == FeatureTemplate.BIAS.seed() ? 0 : 1;
    }
    int[][] lists = new int[items][];
    Arrays.setAll(lists, item -> new int[counts[item]]);
    for (int feature = baseCount - 1; feature >= first; feature--) {
      int item = item(feature);
      if (item < items && key(feature) != FeatureTemplate.BIAS.seed()) {
        lists[item][--counts[item]] = feature;
      }
    }
    return lists;
  }

  int firstNumeric() {
    return firstNumeric;
  }

  /** Marks where the numeric features start. */
  void startNumeric() {
    firstNumeric = count();
  }

  /** Marks where the base features end. */
  void endBase() {
    baseCount = count();
  }

  boolean isNamed() {
    return names != null;
  }

  /** The factor that gives some features, together with a bias, an L2 norm of 1. */
  float normaliser(int[] chosen) {
    double squares = 1;
    for (int feature : chosen) {
      squares += value(feature) * value(feature);
    }
    return (float) (1 / Math.sqrt(squares));
  }

  /** Scales down the numeric ones among these, which would otherwise outweigh a kernel's. */
  void scaleNumeric(int[] chosen, float factor) {
    for (int feature : chosen) {
      if (feature >= firstNumeric) {
        sparseValues[feature - gridSize] *= factor;
      }
    }
  }

  /** Multiplies the values of the sparse features. */
  void scale(float factor) {
    for (int i = 0; i < sparseCount; i++) {
      sparseValues[i] *= factor;
    }
  }

  void reset(int size, @Nullable TypedEdges typedEdges) {
    if (grid.length + sparseKeys.length > MAX_KEPT) {
      resizeGrid(INITIAL);
      resizeSparse(INITIAL);
    }
    items = size;
    sparseCount = 0;
    shared = false;
    gridSize = 0;
    transitions.clear();
    blocks.clear();
    withLearnedVectors = null;
    ruleMatches = List.of();
    graph = typedEdges;
    sparseNames.clear();
  }

  void add(long key, int item, float value, Supplier<String> name) {
    Limits.check(count() + 1, Limits.FEATURES, "features in one sequence");
    if (sparseCount == sparseKeys.length) {
      resizeSparse(2 * sparseCount);
    }
    sparseKeys[sparseCount] = key;
    sparseItems[sparseCount] = item;
    sparseValues[sparseCount++] = value;
    shared |= item == items;
    if (names != null) {
      sparseNames.add(name.get());
    }
  }

  void add(DenseBlock block) {
    blocks.add(block);
    shared |= block.kind().offset() == DenseBlock.SHARED;
  }

  /** Adds each template's feature for every item. */
  void add(List<FeatureTemplate> more, TokenColumns columns) {
    for (int i = 0; i < more.size(); i++) {
      add(more.get(i), columns);
    }
  }

  void add(FeatureTemplate template, TokenColumns columns) {
    if (template.isTransition() && graph != null) {
      return;
    }
    if (template.isTransition()) {
      long[] transitionKeys = new long[template.cells().isEmpty() ? 1 : items];
      template.hash(columns, transitionKeys, 0, transitionKeys.length);
      transitions.add(
          new Transition(
              template.cells().isEmpty(),
              transitionKeys,
              item -> template.describe(columns, item)));
      return;
    }
    Limits.check(count() + items, Limits.FEATURES, "features in one sequence");
    if (gridSize + items > grid.length) {
      resizeGrid(Math.min(2 * (gridSize + items), Limits.FEATURES));
    }
    template.hash(columns, grid, gridSize, items);
    gridSize += items;
    for (int item = 0; names != null && item < items; item++) {
      names.add(template.describe(columns, item));
    }
  }

  private void resizeGrid(int length) {
    grid = Arrays.copyOf(grid, length);
    gather = new RowGather(length);
  }

  private void resizeSparse(int length) {
    sparseKeys = Arrays.copyOf(sparseKeys, length);
    sparseItems = Arrays.copyOf(sparseItems, length);
    sparseValues = Arrays.copyOf(sparseValues, length);
  }
}
