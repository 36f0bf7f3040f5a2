package io.tagstream.data;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class SubstringSearchTest {
  @Test
  void itFindsWhatThePlainSearchFinds() {
    Random random = new Random(1);
    for (int round = 0; round < 2_000; round++) {
      String text =
          random.ints(200, 0, 8).mapToObj(draw -> draw == 0 ? "b" : "a").collect(joining());
      int start = random.nextInt(150);
      String part = text.substring(start, start + random.nextInt(50));
      int from = random.nextInt(201);

      assertThat(SubstringSearch.indexOf(text, part, from)).isEqualTo(text.indexOf(part, from));
    }
  }
}
