package io.tagstream.service.client;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A value, or the refusal that was thrown in its place, kept so that it can be reported in order.
 */
public final class Result<T> {
  private final @Nullable T value;
  private final @Nullable Refusal refusal;

  private Result(@Nullable T value, @Nullable Refusal refusal) {
    this.value = value;
    this.refusal = refusal;
  }

  /** Applies a function to each input, and catches refusals. */
  public static <A, T> List<Result<T>> ofEach(List<A> inputs, Function<A, T> function) {
    List<Result<T>> results = new ArrayList<>(inputs.size());
    for (A input : inputs) {
      try {
        results.add(new Result<>(function.apply(input), null));
      } catch (Refusal refused) {
        results.add(new Result<>(null, refused));
      }
    }
    return results;
  }

  /** The values of those that succeeded. */
  public static <T> List<T> successes(List<Result<T>> results) {
    return results.stream().filter(result -> result.refusal == null).map(Result::get).toList();
  }

  /** Returns the value, or throws the refusal. */
  public T get() {
    if (refusal != null) {
      throw refusal;
    }
    return requireNonNull(value);
  }

  @Nullable Refusal refusal() {
    return refusal;
  }
}
