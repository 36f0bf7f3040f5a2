package io.tagstream.inference.tagset;

import io.tagstream.data.WriteScope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * The Chow-Liu tree over tags (Chow and Liu, 1968): the spanning tree of greatest mutual
 * information, from co-occurrence counts.
 */
public final class ChowLiuTree {
  /** The tree is fitted again whenever the examples have doubled, and at least this often. */
  private static final int REFIT_EVERY = 1024;

  /** For each tag, its count with each earlier one, and last its own. */
  private final List<long[]> counts = new ArrayList<>();

  private long examples;
  private int[] parents = new int[0];

  /** Counts one example's tags, among so many. */
  public void observe(int[] present, int tags) {
    while (counts.size() < tags) {
      counts.add(new long[counts.size() + 1]);
    }
    for (int tag : present) {
      for (int other : present) {
        if (other <= tag) {
          counts.get(tag)[other]++;
        }
      }
    }
    examples++;
    if (Long.bitCount(examples) == 1 || examples % REFIT_EVERY == 0) {
      parents = fit();
    }
  }

  /** Each tag's parent, negative at the root. Tags found since the last fit are left out. */
  public int[] parents() {
    return parents;
  }

  /** Prim's algorithm. */
  private int[] fit() {
    int[] nearest = new int[counts.size()];
    double[] information = new double[nearest.length];
    boolean[] joined = new boolean[nearest.length];
    Arrays.fill(nearest, -1);
    Arrays.fill(information, Double.NEGATIVE_INFINITY);
    for (int tag = 0; tag >= 0; ) {
      joined[tag] = true;
      int next = -1;
      for (int other = 0; other < nearest.length; other++) {
        if (!joined[other]) {
          double shared = mutualInformation(Math.min(tag, other), Math.max(tag, other));
          if (shared > information[other]) {
            information[other] = shared;
            nearest[other] = tag;
          }
          next = next < 0 || information[other] > information[next] ? other : next;
        }
      }
      tag = next;
    }
    return nearest;
  }

  /** The mutual information of two tags, times the count of examples. */
  private double mutualInformation(int lesser, int greater) {
    long first = counts.get(lesser)[lesser];
    long second = counts.get(greater)[greater];
    long both = counts.get(greater)[lesser];
    return term(both, first, second)
        + term(first - both, first, examples - second)
        + term(second - both, examples - first, second)
        + term(examples - first - second + both, examples - first, examples - second);
  }

  private double term(long joint, long first, long second) {
    return joint == 0 ? 0 : joint * StrictMath.log((double) joint * examples / first / second);
  }

  public void write(Encoder out, WriteScope scope) throws IOException {
    out.writeInt(parents.length);
    for (int parent : parents) {
      out.writeInt(parent);
    }
    List<long[]> rows = scope == WriteScope.LEARNER ? counts : List.of();
    out.writeLong(examples);
    out.writeInt(rows.size());
    for (long[] row : rows) {
      for (long count : row) {
        out.writeLong(count);
      }
    }
  }

  public static ChowLiuTree read(Decoder in, int tags) throws IOException {
    ChowLiuTree tree = new ChowLiuTree();
    tree.parents = new int[Objects.checkIndex(in.readInt(), tags + 1)];
    for (int tag = 0; tag < tree.parents.length; tag++) {
      tree.parents[tag] = Objects.checkIndex(in.readInt() + 1, tags + 1) - 1;
    }
    tree.examples = in.readLong();
    for (int left = Objects.checkIndex(in.readInt(), tags + 1); left > 0; left--) {
      long[] row = new long[tree.counts.size() + 1];
      for (int other = 0; other < row.length; other++) {
        row[other] = in.readLong();
      }
      tree.counts.add(row);
    }
    return tree;
  }
}
