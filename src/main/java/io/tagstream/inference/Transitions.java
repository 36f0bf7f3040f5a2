package io.tagstream.inference;

import io.tagstream.kernels.Scratch;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The label-to-label scores of each step along a chain. */
interface Transitions {
  /** The scores of stepping into an item, valid until another item's are asked for. */
  Matrix into(int item);

  /** These transitions with each matrix changed. */
  Transitions map(BiFunction<Matrix, Scratch, Matrix> change, Scratch scratch);

  /** These transitions times a factor. */
  default Transitions times(float factor, Scratch scratch) {
    return map((matrix, into) -> matrix.times(factor, into), scratch);
  }

  /** The same matrix at every step, made when first needed. */
  final class Constant implements Transitions {
    private final Supplier<Matrix> source;
    private volatile @Nullable Matrix matrix;

    private volatile @Nullable Scaled scaled;

    private record Scaled(float factor, Transitions transitions) {}

    Constant(Supplier<Matrix> source) {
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
    public Matrix into(int item) {
      Matrix made = matrix;
      return made == null ? make() : made;
    }

    private synchronized Matrix make() {
      Matrix made = matrix;
      if (made == null) {
        made = source.get();
        matrix = made;
      }
      return made;
    }

    @Override
    public Transitions map(BiFunction<Matrix, Scratch, Matrix> change, Scratch scratch) {
      return new Constant(() -> change.apply(into(1), scratch));
    }
  }

  /** A matrix for each step. Only one is held at a time, so memory does not grow with length. */
  final class Varying implements Transitions {
    private final BiFunction<Integer, Scratch, Matrix> source;
    private final Scratch buffers = new Scratch();
    private @Nullable Matrix matrix;
    private int current;

    Varying(BiFunction<Integer, Scratch, Matrix> source) {
      this.source = source;
    }

    @Override
    public Matrix into(int item) {
      if (matrix == null || item != current) {
        matrix = source.apply(item, buffers.reset());
        current = item;
      }
      return matrix;
    }

    @Override
    public Transitions map(BiFunction<Matrix, Scratch, Matrix> change, Scratch scratch) {
      return new Varying((item, into) -> change.apply(source.apply(item, into), into));
    }
  }
}
