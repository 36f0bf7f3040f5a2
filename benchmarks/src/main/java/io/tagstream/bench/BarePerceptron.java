package io.tagstream.bench;

import static jdk.incubator.vector.FloatVector.SPECIES_256;
import static jdk.incubator.vector.FloatVector.fromArray;

import io.tagstream.data.Example;
import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.math.VectorMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.incubator.vector.FloatVector;

/**
 * The weight table's idea with nothing general, to show what a machine allows: an averaged
 * perceptron for the template of conll2000 alone. Each group of shifted templates has one look-up
 * and one dense block. All lie in one array that never grows, and absent blocks are its first.
 */
final class BarePerceptron {
  private static final int STRIDE = 24;
  private static final int LANES = 8;
  private static final int MAX_ITEMS = 256;
  private static final int PADDING = 2;

  /** Words and their pairs; parts of speech, their pairs and their triples. */
  private static final int[] MEMBERS = {5, 2, 5, 4, 3};

  private static final int GROUPS = MEMBERS.length;
  private static final int TEMPLATES = Arrays.stream(MEMBERS).sum();
  private static final int TRANSITIONS = MEMBERS[0] * STRIDE;
  private static final int INDEX_BITS = 18;
  private static final int OFFSET_BITS = 24;
  private static final int OFFSET_MASK = (1 << OFFSET_BITS) - 1;

  /**
   * For each template: its group's key, counted from the item's first, and its row in the block.
   */
  private final int[] keyOf = new int[TEMPLATES];

  private final int[] rowOf = new int[TEMPLATES];

  /** An entry is the high bits of a key, and then its block's offset. */
  private final long[] index = new long[1 << INDEX_BITS];

  /** The absent block, then the transitions, then the other blocks. */
  private final float[] weights = new float[4 << 20];

  /** The sum of each weight's updates times their steps. */
  private final float[] timed = new float[weights.length];

  private int end = TRANSITIONS + STRIDE * STRIDE;
  private int steps;

  private final Map<String, Integer> numbers = new HashMap<>();
  private final List<String> names = new ArrayList<>();
  private final long[] words = new long[MAX_ITEMS];
  private final long[] tags = new long[MAX_ITEMS];
  private final long[] keys = new long[MAX_ITEMS * GROUPS];
  private final int[] blocks = new int[MAX_ITEMS * GROUPS];
  private final int[] collided = new int[MAX_ITEMS * GROUPS];
  private final float[] scores = new float[MAX_ITEMS * STRIDE];
  private final float[] prefixes = new float[MAX_ITEMS * STRIDE];

  BarePerceptron() {
    for (int group = 0, template = 0; group < GROUPS; group++) {
      for (int member = 0; member < MEMBERS[group]; member++, template++) {
        keyOf[template] = member * GROUPS + group;
        rowOf[template] = member * STRIDE;
      }
    }
  }

  List<String> labels(Input input) {
    int[] path = best(input);
    String[] labels = new String[path.length];
    for (int item = 0; item < path.length; item++) {
      labels[item] = names.get(path[item]);
    }
    return Arrays.asList(labels);
  }

  void learn(Example example) {
    int[] path = best(example.input());
    steps++;
    for (int item = 0, before = 0; item < path.length; item++) {
      int gold = number(example.labels().get(item));
      if (item > 0 && (gold != path[item] || before != path[item - 1])) {
        update(TRANSITIONS + before * STRIDE + gold, 1);
        update(TRANSITIONS + path[item - 1] * STRIDE + path[item], -1);
      }
      for (int template = 0; gold != path[item] && template < TEMPLATES; template++) {
        int row = blockForUpdate(item * GROUPS + keyOf[template]) + rowOf[template];
        update(row + gold, 1);
        update(row + path[item], -1);
      }
      before = gold;
    }
  }

  /** Ends learning. */
  void average() {
    for (int cell = 0; cell < end; cell++) {
      weights[cell] -= timed[cell] / steps;
    }
  }

  private int number(String label) {
    Integer number = numbers.get(label);
    if (number == null) {
      number = names.size();
      numbers.put(label, number);
      names.add(label);
    }
    return number;
  }

  private void update(int cell, float amount) {
    weights[cell] += amount;
    timed[cell] += amount * steps;
  }

  private int blockForUpdate(int key) {
    if (blocks[key] == 0) {
      int slot = slot(keys[key]);
      if (index[slot] == 0) {
        index[slot] = keys[key] & ~OFFSET_MASK | end;
        end += MEMBERS[key % GROUPS] * STRIDE;
      }
      blocks[key] = (int) index[slot] & OFFSET_MASK;
    }
    return blocks[key];
  }

  private static int home(long key) {
    return (int) (key >>> Long.SIZE - INDEX_BITS);
  }

  private int slot(long key) {
    int slot = home(key);
    while (index[slot] != 0 && (index[slot] ^ key) >>> OFFSET_BITS != 0) {
      slot = slot + 1 & index.length - 1;
    }
    return slot;
  }

  private int[] best(Input input) {
    int size = input.size();
    hash(input.tokens(), words);
    hash(input.columns().get(0), tags);
    findBlocks(size + 2 * PADDING);
    for (int item = 0; item < size; item++) {
      sumRows(item);
    }
    return viterbi(size);
  }

  private static void hash(List<String> values, long[] hashes) {
    for (int item = 0; item < values.size(); item++) {
      hashes[PADDING + item] = Hashing.of(values.get(item));
    }
    for (int distance = 1; distance <= PADDING; distance++) {
      hashes[PADDING - distance] = Hashing.row(0, -distance);
      hashes[PADDING + values.size() - 1 + distance] = Hashing.row(0, distance);
    }
  }

  private void findBlocks(int places) {
    for (int place = 0, key = 0; place < places; place++, key += GROUPS) {
      long pair = Long.rotateLeft(tags[place], 23) + tags[place + 1];
      keys[key] = words[place];
      keys[key + 1] = Long.rotateLeft(words[place + 1], 29) + words[place + 2];
      keys[key + 2] = ~tags[place];
      keys[key + 3] = pair;
      keys[key + 4] = Long.rotateLeft(pair, 23) + tags[place + 2];
    }
    // Without a branch, so that the cache misses overlap.
    int count = 0;
    for (int key = 0; key < places * GROUPS; key++) {
      long entry = index[home(keys[key])];
      blocks[key] = (int) entry & OFFSET_MASK;
      collided[count] = key;
      long difference = (entry ^ keys[key]) >>> OFFSET_BITS;
      // One if the entry is in use, and by another key.
      count += (int) ((-difference & -(entry & OFFSET_MASK)) >>> 63);
    }
    for (int i = 0; i < count; i++) {
      blocks[collided[i]] = (int) index[slot(keys[collided[i]])] & OFFSET_MASK;
    }
  }

  private void sumRows(int item) {
    FloatVector first = fromArray(SPECIES_256, weights, 0);
    FloatVector second = fromArray(SPECIES_256, weights, LANES);
    FloatVector third = fromArray(SPECIES_256, weights, 2 * LANES);
    for (int template = 0; template < TEMPLATES; template++) {
      int row = blocks[item * GROUPS + keyOf[template]] + rowOf[template];
      first = first.add(fromArray(SPECIES_256, weights, row));
      second = second.add(fromArray(SPECIES_256, weights, row + LANES));
      third = third.add(fromArray(SPECIES_256, weights, row + 2 * LANES));
    }
    first.intoArray(scores, item * STRIDE);
    second.intoArray(scores, item * STRIDE + LANES);
    third.intoArray(scores, item * STRIDE + 2 * LANES);
  }

  private void viterbiStep(int at, int labels) {
    FloatVector first = FloatVector.broadcast(SPECIES_256, Float.NEGATIVE_INFINITY);
    FloatVector second = FloatVector.broadcast(SPECIES_256, Float.NEGATIVE_INFINITY);
    FloatVector third = FloatVector.broadcast(SPECIES_256, Float.NEGATIVE_INFINITY);
    for (int previous = 0; previous != labels; previous++) {
      int row = TRANSITIONS + previous * STRIDE;
      FloatVector prefix = FloatVector.broadcast(SPECIES_256, prefixes[at - STRIDE + previous]);
      FloatVector sum = fromArray(SPECIES_256, weights, row).add(prefix);
      first = first.blend(sum, first.lt(sum));
      sum = fromArray(SPECIES_256, weights, row + LANES).add(prefix);
      second = second.blend(sum, second.lt(sum));
      sum = fromArray(SPECIES_256, weights, row + 2 * LANES).add(prefix);
      third = third.blend(sum, third.lt(sum));
    }
    first.add(fromArray(SPECIES_256, scores, at)).intoArray(prefixes, at);
    second.add(fromArray(SPECIES_256, scores, at + LANES)).intoArray(prefixes, at + LANES);
    third.add(fromArray(SPECIES_256, scores, at + 2 * LANES)).intoArray(prefixes, at + 2 * LANES);
  }

  private int[] viterbi(int size) {
    int labels = Math.max(1, names.size());
    System.arraycopy(scores, 0, prefixes, 0, STRIDE);
    for (int at = STRIDE; at < size * STRIDE; at += STRIDE) {
      viterbiStep(at, labels);
    }
    int[] path = new int[size];
    float best = VectorMath.max(prefixes, (size - 1) * STRIDE, labels);
    while (prefixes[(size - 1) * STRIDE + path[size - 1]] < best) {
      path[size - 1]++;
    }
    for (int item = size - 1, at = item * STRIDE; item > 0; item--, at -= STRIDE) {
      int label = path[item];
      int previous = 0;
      while (weights[TRANSITIONS + previous * STRIDE + label]
              + prefixes[at - STRIDE + previous]
              + scores[at + label]
          < prefixes[at + label]) {
        previous++;
      }
      path[item - 1] = previous;
    }
    return path;
  }
}
