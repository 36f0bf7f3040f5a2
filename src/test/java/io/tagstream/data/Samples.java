package io.tagstream.data;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Short ways to write inputs and to expect refusals. */
public final class Samples {
  private Samples() {}

  /** The words between spaces; {@code ?} stands for null. */
  public static List<String> words(String text) {
    return Arrays.stream(text.split(" "))
        .filter(word -> !word.isEmpty())
        .map(word -> word.equals("?") ? null : word)
        .toList();
  }

  public static Example tagged(String tokens, String labels) {
    return new Example(Input.ofTokens(words(tokens)), words(labels));
  }

  /** An input of one item that has only numeric features. */
  public static Input numeric(Map<String, Double> features) {
    return Input.of(null, null, null, List.of(features), null);
  }

  public static void assertRefused(ThrowingCallable action, String... parts) {
    assertThatThrownBy(action).isInstanceOf(Refusal.class).hasMessageContainingAll(parts);
  }
}
