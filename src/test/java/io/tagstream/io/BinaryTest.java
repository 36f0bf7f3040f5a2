package io.tagstream.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class BinaryTest {
  @Test
  void readsAListOfStringsAndRefusesOneThatIsCutShort() {
    List<String> strings = List.of("", "café", "x".repeat(64), "y".repeat(65), "z");
    byte[] whole = Binary.bytes(out -> Binary.writeStrings(out, strings));

    assertThat(Binary.read(whole, Binary::readStrings)).isEqualTo(strings);
    for (int end = 0; end < whole.length; end++) {
      byte[] cut = Arrays.copyOf(whole, end);
      assertThatThrownBy(() -> Binary.read(cut, Binary::readStrings))
          .isInstanceOf(UncheckedIOException.class);
    }
  }
}
