package io.tagstream.weights;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Hashing;
import io.tagstream.features.GroupKey;
import io.tagstream.math.VectorMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RowTableTest {
  /** Among them are keys that have the form of a group's member by chance. */
  @Test
  void findsWhatAMapFindsAsItGrowsAndIsCopied() {
    Random random = new Random(1);
    RowTable table = new RowTable(RowTable.Use.LEARNING, 200);
    Map<Long, Float> expected = new HashMap<>();
    long[] keys =
        random
            .longs(9_000)
            .map(key -> key % 3 == 0 ? GroupKey.first(key % 500 << 12, 7) + random.nextInt(7) : key)
            .toArray();
    for (int i = 0; i < 20_000; i++) {
      long key = keys[random.nextInt(keys.length - 1_000)];
      int cells = 1 + random.nextInt(60);
      int row = table.add(key, cells, 4);
      for (int label = 7; label < 7 + cells; label++) {
        table.page(row)[Row.weightAt(table.page(row), row, label)] = i + 1;
      }
      expected.put(RowTable.storedKey(key), i + 1f);
      table =
          table.hasManyGaps() ? table.moveRows(table.stride() + i % 2 * VectorMath.BLOCK) : table;
    }
    assertThat(Arrays.stream(keys).mapToInt(table::find).mapToObj(table::page).distinct().count())
        .isGreaterThan(1);
    int[] rows = table.index().findAll(i -> keys[i], keys.length);
    for (int i = 0; i < keys.length; i++) {
      assertThat(rows[i]).isEqualTo(table.find(keys[i]));
      assertThat(table.page(rows[i])[Row.weightAt(table.page(rows[i]), rows[i], 7)])
          .isEqualTo(expected.getOrDefault(RowTable.storedKey(keys[i]), 0f));
    }
    List<Long> visited = new ArrayList<>();
    table.forEach((key, row) -> visited.add(key));
    assertThat(visited).hasSize(table.size());
    assertThat(new HashSet<>(visited)).isEqualTo(expected.keySet());
  }

  /** Two whole tables at once would double the heap that a large model needs. */
  @Test
  void movingRowsFreesThePagesThatTheyLeave() {
    RowTable table = new RowTable(RowTable.Use.LEARNING, 1_000);
    int[] rows =
        IntStream.range(0, 1_000).map(key -> table.add(Hashing.row(1, key), 1_000, 3)).toArray();
    assertThat(
            Arrays.stream(rows)
                .map(row -> table.page(row).length * Float.BYTES)
                .max()
                .orElseThrow())
        .isLessThan(256 << 10);
    RowTable moved = table.moveRows(1_000);
    assertThat(moved.size()).isEqualTo(rows.length);
    assertThat(table.page(rows[0])).isEmpty();
    assertThat(table.page(rows[500])).isEmpty();
  }
}
