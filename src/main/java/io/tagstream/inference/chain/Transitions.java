package io.tagstream.inference.chain;

import io.tagstream.inference.PairScores;
import io.tagstream.math.Scratch;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The label-to-label scores of each step along a chain. */
interface Transitions {
  /** The scores of stepping into an item, valid until another item's are asked for. */
  PairScores into(int item);

  /** These transitions with each matrix changed. */
  Transitions map(BiFunction<PairScores, Scratch, PairScores> change, Scratch scratch);

  /** These transitions times a factor. */
  default Transitions times(float factor, Scratch scratch) {
    return map((matrix, into) -> matrix.times(factor, into), scratch);
  }

  /** The same matrix at every step, made when first needed. */
  final class Constant implements Transitions {
    private final Supplier<PairScores> source;
    private volatile @Nullable PairScores matrix;

    private volatile @Nullable Scaled scaled;

    private record Scaled(float factor, Transitions transitions) {}

    Constant(Supplier<PairScores> source) {
      this.source = source;
    }

    /** Every prediction of a model version asks for one factor, so the first result is kept. */
    @Override
    public Transitions times(float factor, Scratch scratch) {
      Scaled kept = scaled;
      if (kept == null) {
        kept = new Scaled(factor, Transitions.super.times(factor, new Scratch()));
        scaled = kept;
      }
      return kept.factor == factor ? kept.transitions : Transitions.super.times(factor, scratch);
    }

    @Override
    public PairScores into(int item) {
      PairScores made = matrix;
      return made == null ? make() : made;
    }

    private synchronized PairScores make() {
      PairScores made = matrix;
      if (made == null) {
        made = source.get();
        matrix = made;
      }
      return made;
    }

    @Override
    public Transitions map(BiFunction<PairScores, Scratch, PairScores> change, Scratch scratch) {
      return new Constant(() -> change.apply(into(1), scratch));
    }
  }

  /** A matrix for each step. Only one is held at a time, so memory does not grow with length. */
  final class Varying implements Transitions {
    private final BiFunction<Integer, Scratch, PairScores> source;
    private final Scratch buffers = new Scratch();
    private @Nullable PairScores matrix;
    private int current;

    Varying(BiFunction<Integer, Scratch, PairScores> source) {
      this.source = source;
    }

    @Override
    public PairScores into(int item) {
      if (matrix == null || item != current) {
        matrix = source.apply(item, buffers.reset());
        current = item;
      }
      return matrix;
    }

    @Override
    public Transitions map(BiFunction<PairScores, Scratch, PairScores> change, Scratch scratch) {
      return new Varying((item, into) -> change.apply(source.apply(item, into), into));
    }
  }
}
