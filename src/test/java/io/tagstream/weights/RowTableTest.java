package io.tagstream.weights;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.features.GroupKey;
import io.tagstream.math.VectorMath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RowTableTest {
  /** Among them are keys that have the form of a group's member by chance. */
  @Test
  void findsWhatAMapFindsAsItGrowsAndIsCopied() {
    Random random = new Random(1);
    RowTable table = new RowTable(RowTable.Use.LEARNING, 40);
    Map<Long, Float> expected = new HashMap<>();
    long[] keys =
        random
            .longs(6_000)
            .map(key -> key % 3 == 0 ? GroupKey.first(key % 500 << 12, 7) + random.nextInt(7) : key)
            .toArray();
    for (int i = 0; i < 20_000; i++) {
      long key = keys[random.nextInt(keys.length - 1_000)];
      int row = table.add(key, 1 + random.nextInt(12), 2);
      table.floats()[row + Row.findOrAddCell(table.floats(), row, 7)] = i + 1;
      expected.put(RowTable.storedKey(key), i + 1f);
      table = table.hasManyGaps() ? table.copy(table.stride() + i % 2 * VectorMath.BLOCK) : table;
    }
    int[] rows = table.index().findAll(i -> keys[i], keys.length);
    for (int i = 0; i < keys.length; i++) {
      assertThat(rows[i]).isEqualTo(table.find(keys[i]));
      assertThat(table.floats()[rows[i] + Row.findOrAddCell(table.floats(), rows[i], 7)])
          .isEqualTo(expected.getOrDefault(RowTable.storedKey(keys[i]), 0f));
    }
    List<Long> visited = new ArrayList<>();
    table.forEach((key, row) -> visited.add(key));
    assertThat(visited).hasSize(table.size());
    assertThat(new HashSet<>(visited)).isEqualTo(expected.keySet());
  }
}
