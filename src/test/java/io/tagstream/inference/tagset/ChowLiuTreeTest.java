package io.tagstream.inference.tagset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChowLiuTreeTest {
  private static final int TAGS = 5;

  private static double information(List<boolean[]> sets, int one, int other) {
    double sum = 0;
    for (int cell = 0; cell < 4; cell++) {
      boolean first = cell < 2;
      boolean second = cell % 2 == 0;
      double both = sets.stream().filter(set -> set[one] == first && set[other] == second).count();
      double apart =
          (double) sets.stream().filter(set -> set[one] == first).count()
              * sets.stream().filter(set -> set[other] == second).count();
      sum += both == 0 ? 0 : both * Math.log(both * sets.size() / apart);
    }
    return sum;
  }

  private static boolean isTree(int[] parents) {
    return IntStream.range(0, TAGS)
        .allMatch(
            tag ->
                IntStream.iterate(tag, at -> parents[Math.max(at, 0)])
                    .limit(TAGS)
                    .anyMatch(at -> at == 0));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void noSpanningTreeHoldsMoreInformation(int seed) {
    Random random = new Random(seed);
    ChowLiuTree tree = new ChowLiuTree();
    List<boolean[]> sets = new ArrayList<>();
    int[] causes = IntStream.range(0, TAGS).map(tag -> random.nextInt(tag + 1)).toArray();
    while (sets.size() < 64) {
      boolean[] set = new boolean[TAGS];
      for (int tag = 0; tag < TAGS; tag++) {
        set[tag] = random.nextInt(4) == 0 ^ set[causes[tag]];
      }
      sets.add(set);
      tree.observe(IntStream.range(0, TAGS).filter(tag -> set[tag]).toArray(), TAGS);
    }
    double[][] shared = new double[TAGS][TAGS];
    for (int pair = 0; pair < TAGS * TAGS; pair++) {
      shared[pair / TAGS][pair % TAGS] = information(sets, pair / TAGS, pair % TAGS);
    }
    ToDoubleFunction<int[]> held =
        parents -> IntStream.range(1, TAGS).mapToDouble(tag -> shared[tag][parents[tag]]).sum();
    double most =
        IntStream.range(0, 625)
            .mapToObj(n -> new int[] {-1, n % 5, n / 5 % 5, n / 25 % 5, n / 125})
            .filter(ChowLiuTreeTest::isTree)
            .mapToDouble(held)
            .max()
            .orElseThrow();

    assertThat(isTree(tree.parents())).isTrue();
    assertThat(held.applyAsDouble(tree.parents())).isCloseTo(most, within(1e-9));
  }
}
