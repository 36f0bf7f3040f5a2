package io.tagstream.weights;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.WriteScope;
import io.tagstream.io.Binary;
import io.tagstream.math.SparseVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class PublishedRowsTest {
  private static final int LABELS = 1_000;
  private static final Optimiser PLAIN = new Optimiser(false, 1, 0, 0);

  private final WeightTable table = new WeightTable(Averaging.UNIFORM, LABELS);

  private void step(int... labels) {
    float[] amounts = new float[labels.length];
    Arrays.fill(amounts, 1);
    table.update(1, 1, new SparseVector(labels, amounts), PLAIN);
    table.completeStep();
  }

  private PublishedRows published() {
    return Binary.read(
        Binary.bytes(out -> table.write(out, WriteScope.SERVING)),
        in -> PublishedRows.read(in, LABELS, 0));
  }

  private static List<Integer> labels(PublishedRows rows) {
    List<Integer> labels = new ArrayList<>();
    rows.forEachCell(0, (label, weight, distance) -> labels.add(label));
    return labels;
  }

  @Test
  void labelsComeBackInTheirOrder() {
    step(7, 9, 8, 23, 24, 999, 0);

    assertThat(labels(published())).containsExactly(7, 9, 8, 23, 24, 999, 0);
    assertThat(published().cells(0)).isEqualTo(7);
  }

  @Test
  void aNeighbouringLabelAddsOnlyItsWeightAndDistance() {
    step(100);
    int alone = published().end();
    step(115);

    assertThat(published().end()).isEqualTo(alone + 2);
  }

  @Test
  void aCellThatIsAtItsAverageIsNotKeptAsMoving() {
    // The mean over all steps equals a weight that only the first has changed.
    step(1);
    step(2);
    PublishedRows moving = new PublishedRows(LABELS, table.steps());

    moving.addMovingCells(published(), 0);

    assertThat(labels(published())).containsExactly(1, 2);
    assertThat(labels(moving)).containsExactly(2);
  }
}
