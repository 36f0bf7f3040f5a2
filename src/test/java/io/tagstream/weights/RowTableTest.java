package io.tagstream.weights;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Hashing;
import io.tagstream.features.GroupKey;
import io.tagstream.math.Pages;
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

  @Test
  void aNewRowTakesThePlaceOfAnOutgrownOneAndNothingThatItHeld() {
    RowTable table = new RowTable(RowTable.Use.LEARNING, 22);
    int[] outgrown = {table.add(1, 2, 3), table.add(2, 2, 3)};
    for (int key = 1; key <= 2; key++) {
      int row = outgrown[key - 1];
      Row.weightAt(table.page(row), row, 7);
      Row.weightAt(table.page(row), row, 9);
      Arrays.fill(table.page(row), Pages.offset(row), Pages.offset(row) + 2 * 3, key);
      table.grow(key, row, used -> 22);
    }

    int otherCapacity = table.add(3, 3, 3);
    int otherPlanes = table.add(7, 2, 4);
    int[] added = {table.add(4, 2, 3), table.add(5, 2, 3)};

    assertThat(outgrown)
        .containsExactlyInAnyOrder(added)
        .doesNotContain(otherCapacity, otherPlanes, table.add(6, 2, 3));

    for (int row : added) {
      assertThat(Row.cells(table.page(row), row)).isZero();
      assertThat(Arrays.copyOfRange(table.page(row), Pages.offset(row), Pages.offset(row) + 2 * 3))
          .containsOnly(0f);
    }
    assertThat(table.page(table.find(2))[Pages.offset(table.find(2)) + 9]).isEqualTo(2);
  }

  @Test
  void rowsThatGrowLeaveNoGapsWhileNewOnesKeepComing() {
    RowTable table = new RowTable(RowTable.Use.LEARNING, 22);

    for (int key = 0; key < 1_000; key++) {
      table.grow(Hashing.row(1, key), table.add(Hashing.row(1, key), 2, 3), used -> 4);
    }

    assertThat(table.hasManyGaps()).isFalse();
  }
}
