package io.tagstream.weights;

/** A read-only view of the weights that a table holds. */
public interface StoredWeights extends Weights {
  /** Receives weights one at a time. */
  interface CellVisitor {
    void visit(long key, int label, float weight);
  }

  /** The number of rows. */
  int size();

  /** Visits every weight that has been updated. Keys come without the bits that rows drop. */
  void forEach(CellVisitor visitor);
}
