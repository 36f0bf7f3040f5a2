package io.tagstream.service.client;

import static java.util.Objects.requireNonNull;

import io.tagstream.data.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What came of something that may be refused, kept so that it can be reported in order. */
public final class Attempt<T> {
  private final @Nullable T value;
  private final @Nullable Refusal refusal;

  private Attempt(@Nullable T value, @Nullable Refusal refusal) {
    this.value = value;
    this.refusal = refusal;
  }

  /** Tries something on each of a list. */
  public static <A, T> List<Attempt<T>> each(List<A> inputs, Function<A, T> function) {
    List<Attempt<T>> attempts = new ArrayList<>(inputs.size());
    for (A input : inputs) {
      try {
        attempts.add(new Attempt<>(function.apply(input), null));
      } catch (Refusal refused) {
        attempts.add(new Attempt<>(null, refused));
      }
    }
    return attempts;
  }

  /** The values of those that succeeded. */
  static <T> List<T> values(List<Attempt<T>> attempts) {
    return attempts.stream().filter(attempt -> attempt.refusal == null).map(Attempt::get).toList();
  }

  /** The value; or it throws the refusal. */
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
