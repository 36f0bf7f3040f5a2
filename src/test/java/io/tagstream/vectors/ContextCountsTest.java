package io.tagstream.vectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.io.Binary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ContextCountsTest {
  private static Map<List<Integer>, Integer> contents(ContextCounts counts) {
    return IntStream.range(0, counts.size())
        .boxed()
        .collect(
            Collectors.toMap(
                pair ->
                    List.of(
                        counts.word(pair),
                        counts.neighbour(pair),
                        ContextCounts.OFFSETS[counts.place(pair)]),
                counts::count));
  }

  @Test
  void countsAreThoseOfAPlainMapHoweverOftenTheyAreMergedOrStored() {
    Random random = new Random(1);
    int[] vocabulary = random.ints(30, 1, 1 << WordIds.BITS).toArray();
    Map<List<Integer>, Integer> expected = new HashMap<>();
    ContextCounts counts = new ContextCounts();
    for (int round = 0; round < 200; round++) {
      int[] words =
          random.ints(random.nextInt(9), 0, vocabulary.length).map(i -> vocabulary[i]).toArray();
      counts.add(words);
      for (int i = 0; i < words.length; i++) {
        for (int offset : new int[] {-2, -1, 1, 2}) {
          boolean inside = i + offset >= 0 && i + offset < words.length;
          expected.merge(
              List.of(words[i], inside ? words[i + offset] : WordIds.END, offset), 1, Integer::sum);
        }
      }
      if (random.nextInt(10) == 0) {
        counts.merge(Long.MAX_VALUE);
      } else if (random.nextInt(10) == 0) {
        counts = Binary.read(Binary.bytes(counts::write), in -> ContextCounts.read(in, 1 << 20));
      }
    }
    counts.merge(Long.MAX_VALUE);
    assertThat(contents(counts)).isEqualTo(expected);
  }

  @Test
  void overItsBudgetItKeepsTheCommonPairs() {
    ContextCounts counts = new ContextCounts();
    IntStream.range(10, 1_000)
        .forEach(
            rare -> {
              counts.add(new int[] {1, 2});
              counts.add(new int[] {rare});
            });
    counts.merge(1_000);
    assertThat(counts.bytes()).isLessThanOrEqualTo(1_000);
    assertThat(contents(counts)).hasSize(8).containsEntry(List.of(1, 2, 1), 495);
  }

  @Test
  void wordsThatStandInTheSamePlacesGetTheSameVectorAndRareOnesNone() {
    ContextCounts counts = new ContextCounts();
    for (int round = 0; round < 4; round++) {
      Stream.of("von Köln ab", "von Bonn ab", "um 7 Uhr")
          .forEach(text -> counts.add(WordIds.of(Input.ofText(text))));
    }
    counts.add(WordIds.of(Input.ofText("von Ulm ab")));
    counts.merge(Long.MAX_VALUE);
    WordVectors table = ContextProjection.vectors(counts, Long.MAX_VALUE);
    assertThat(vector(table, "KÖLN"))
        .isEqualTo(vector(table, "bonn"))
        .isNotEqualTo(vector(table, "9"));
    assertThat(row(table, "Ulm")).isNegative();
  }

  private static int row(WordVectors table, String word) {
    return table.find(WordIds.key(Hashing.of(WordIds.normalise(word))));
  }

  private static float[] vector(WordVectors table, String word) {
    float[] vector = new float[table.dimensions()];
    table.addTo(vector, 0, row(table, word));
    return vector;
  }
}
