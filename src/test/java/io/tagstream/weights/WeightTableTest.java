package io.tagstream.weights;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.tagstream.data.Hashing;
import io.tagstream.data.WriteScope;
import io.tagstream.features.GroupKey;
import io.tagstream.io.Binary;
import io.tagstream.math.SparseVector;
import io.tagstream.math.VectorMath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WeightTableTest {
  private static final int KEYS = 40;
  private static final int LABELS = 70;
  private static final int HORIZON = 10;
  private static final Optimiser PLAIN = new Optimiser(false, 1, 0, 0);

  /** Each average, with the share of the way to the weights that it moves at a step. */
  private enum Mean {
    NONE(Averaging.NONE, step -> 1),
    UNIFORM(Averaging.UNIFORM, step -> 1 / step),
    RECENT(Averaging.recent(HORIZON), step -> 1 / Math.min(HORIZON, (step + 3) / 4));

    private final Averaging averaging;
    private final DoubleUnaryOperator share;

    Mean(Averaging averaging, DoubleUnaryOperator share) {
      this.averaging = averaging;
      this.share = share;
    }
  }

  private record Update(int row, SparseVector deltas) {}

  /** Labels keep appearing, and later rows are ever rarer: rows grow, turn dense and settle. */
  private static List<Update> step(WeightTable table, Optimiser optimiser) {
    Random random = new Random(Hashing.mix(1, table.steps()));
    int known = known(table);
    table.widen(known);
    List<Update> updates = new ArrayList<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      int[] labels =
          random
              .ints(1 + random.nextInt(random.nextInt(9) == 0 ? 12 : 2), 0, known)
              .distinct()
              .toArray();
      float[] amounts = new float[labels.length];
      for (int i = 0; i < amounts.length; i++) {
        amounts[i] = random.nextBoolean() ? 1 : -1;
      }
      Update update =
          new Update(
              (int) (KEYS * Math.pow(random.nextDouble(), 4)), new SparseVector(labels, amounts));
      table.update(key(update.row), 0.5f, update.deltas, optimiser);
      updates.add(update);
    }
    table.completeStep();
    return updates;
  }

  @ParameterizedTest
  @EnumSource
  void theLazyAverageEqualsAnEagerOne(Mean mean) {
    WeightTable table = new WeightTable(mean.averaging, 1);
    float[] weights = new float[KEYS * LABELS];
    float[] average = new float[KEYS * LABELS];
    for (int step = 1; step <= 400; step++) {
      for (Update update : step(table, PLAIN)) {
        for (int i = 0; i < update.deltas.size(); i++) {
          weights[update.row * LABELS + update.deltas.labels()[i]] +=
              update.deltas.amounts()[i] / 2;
        }
      }
      for (int cell = 0; cell < weights.length; cell++) {
        average[cell] += (float) ((weights[cell] - average[cell]) * mean.share.applyAsDouble(step));
      }
      assertArrayEquals(weights, cells(table.current()));
      assertArrayEquals(average, cells(table.averaged()), 1e-3f);
    }
  }

  @ParameterizedTest
  @EnumSource
  void frozenEqualsAveragedBitForBit(Mean mean) {
    WeightTable table = new WeightTable(mean.averaging, 1);
    while (table.steps() < 400) {
      step(table, new Optimiser(true, 0.3f, 0, 0));
      assertArrayEquals(cells(table.averaged()), cells(table.frozen()));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aBaseAndItsChangesEqualTheWhole(Mean mean) throws IOException {
    WeightTable table = new WeightTable(mean.averaging, 1);
    ReplicaWeights served = replica(table, WriteScope.SERVING, mean);
    table.markPublished();
    for (int version = 0; version < 200; version++) {
      for (int i = 0; i < version % 5; i++) {
        step(table, PLAIN);
      }
      served.apply(changes(table));
      table.markPublished();
      assertArrayEquals(cells(table.averaged()), cells(served.averaged()));
      assertArrayEquals(
          cells(table.averaged()), cells(copy(table, WriteScope.SERVING, mean).averaged()));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStoredTableLearnsOnAsIfNeverStored(Mean mean) throws IOException {
    Optimiser optimiser = new Optimiser(true, 0.3f, 0.001f, 0.01f);
    WeightTable table = new WeightTable(mean.averaging, 1);
    WeightTable stored = new WeightTable(mean.averaging, 1);
    while (table.steps() < 300) {
      step(table, optimiser);
      step(stored, optimiser);
      stored = copy(stored, WriteScope.LEARNER, mean);
      assertArrayEquals(cells(table.averaged()), cells(stored.averaged()));
    }
  }

  @Test
  void aCopyOfAReplicaTakesVersionsThatTheOriginalDoesNotSee() {
    WeightTable table = new WeightTable(Mean.RECENT.averaging, 1);
    ReplicaWeights served = replica(table, WriteScope.SERVING, Mean.RECENT);
    while (table.steps() < 300) {
      table.markPublished();
      ReplicaWeights original = served;
      float[] before = cells(original.averaged());
      step(table, PLAIN);
      served = original.copy();
      served.apply(changes(table));
      assertArrayEquals(before, cells(original.averaged()));
      assertArrayEquals(cells(table.averaged()), cells(served.averaged()));
    }
  }

  @Test
  void aCellWhoseAverageIsZeroForNowMovesOnInAWiderReplica() {
    WeightTable table = new WeightTable(Averaging.UNIFORM, 3);
    table.update(key(0), 1, new SparseVector(new int[] {0, 2}, new float[] {1, 3}), PLAIN);
    table.completeStep();
    table.update(key(0), 1, new SparseVector(new int[] {0}, new float[] {-2}), PLAIN);
    table.completeStep();
    ReplicaWeights served = replica(table, WriteScope.SERVING, Mean.UNIFORM);
    assertThat(cells(served.averaged())[0]).isZero();

    table.markPublished();
    while (known(table) < LABELS) {
      table.completeStep();
    }
    served.apply(changes(table));

    assertThat(cells(served.averaged())[0]).isNegative();
    assertArrayEquals(cells(table.averaged()), cells(served.averaged()));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 22, LABELS})
  void updatingManyRowsAtOnceEqualsUpdatingEach(int labels) {
    Optimiser optimiser = new Optimiser(true, 0.3f, 0, 0);
    WeightTable atOnce = new WeightTable(Mean.RECENT.averaging, labels);
    WeightTable each = new WeightTable(Mean.RECENT.averaging, labels);
    Random random = new Random(labels);
    for (int step = 0; step < 300; step++) {
      // A key may come twice.
      long[] keys = random.ints(4, 0, KEYS).mapToLong(WeightTableTest::key).toArray();
      int[] named = random.ints(1 + random.nextInt(9), 0, labels).distinct().toArray();
      SparseVector deltas = new SparseVector(named, new float[named.length]);
      for (int i = 0; i < named.length; i++) {
        deltas.amounts()[i] = (float) random.nextGaussian();
      }
      atOnce.update(i -> keys[i], keys.length, 0.5f, deltas, optimiser);
      Arrays.stream(keys).forEach(key -> each.update(key, 0.5f, deltas, optimiser));
      atOnce.completeStep();
      each.completeStep();
      assertArrayEquals(cells(each.averaged()), cells(atOnce.averaged()));
      assertThat(atOnce.bytesAtMost()).isEqualTo(each.bytesAtMost());
    }
  }

  @Test
  void readingAllocatesNoRow() {
    WeightTable table = new WeightTable(Averaging.UNIFORM, 1);
    assertThat(cells(table.averaged())).containsOnly(0);
    assertThat(table.size()).isZero();
  }

  /** FTRL-Proximal as McMahan gives it, which without a penalty is plain descent or AdaGrad. */
  @ParameterizedTest
  @CsvSource({"false, 0, 0", "true, 0, 0", "true, 0.15, 0", "true, 0, 0.05", "false, 0.15, 0.05"})
  void stepsFollowTheirFormula(boolean adaptive, float l1, float l2) {
    float rate = 0.3f;
    Optimiser optimiser = new Optimiser(adaptive, rate, l1, l2);
    WeightTable table = new WeightTable(Averaging.NONE, 1);
    Random random = new Random(1);
    double squares = adaptive ? 0.1 : 1;
    double pull = 0;
    double weight = 0;
    for (int time = 1; time <= 200; time++) {
      float gain = (float) random.nextGaussian(time < 60 ? 0.5 : -0.5, 1);
      table.update(key(0), 1, new SparseVector(new int[] {0}, new float[] {gain}), optimiser);
      table.completeStep();
      double before = Math.sqrt(squares) / rate;
      squares += adaptive ? gain * gain : 0;
      double stiffness = Math.sqrt(squares) / rate;
      pull += gain + (stiffness - before) * weight;
      weight =
          l1 + l2 == 0
              ? weight + gain / stiffness
              : Math.signum(pull)
                  * Math.max(0, Math.abs(pull) - time * l1)
                  / (stiffness + time * l2);
      assertThat((double) cells(table.current())[0])
          .isCloseTo(weight, within(weight == 0 ? 0 : 1e-4));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPenalisedStepStartsFromAnOverwrittenWeight(boolean adaptive) {
    Optimiser optimiser = new Optimiser(adaptive, 0.3f, 0.001f, 0.001f);
    WeightTable table = new WeightTable(Averaging.UNIFORM, 1);
    table.update(key(0), 1, new SparseVector(new int[] {0}, new float[] {1}), optimiser);
    table.completeStep();
    table.overwrite(key(0), 0, -2, optimiser);
    assertThat(cells(table.averaged())[0]).isEqualTo(-2);
    table.update(key(0), 1, new SparseVector(new int[] {0}, new float[] {0.001f}), optimiser);
    assertThat(cells(table.current())[0]).isCloseTo(-2, within(0.01f));
  }

  /** Some rows stand alone, and the others are members of groups. */
  private static long key(int row) {
    return row % 8 < 5
        ? GroupKey.first(Hashing.of("group " + row / 8), 5) + row % 8
        : Hashing.of("row " + row);
  }

  private static float[] cells(Weights weights) {
    float[] cells = new float[KEYS * LABELS];
    for (int row = 0; row < KEYS; row++) {
      float[] scores = new float[VectorMath.pad(LABELS)];
      weights.addRow(key(row), 1, scores, 0);
      System.arraycopy(scores, 0, cells, row * LABELS, LABELS);
    }
    return cells;
  }

  private static WeightTable copy(WeightTable table, WriteScope scope, Mean mean)
      throws IOException {
    byte[] bytes = Binary.bytes(out -> table.write(out, scope));
    return WeightTable.read(
        DecoderFactory.get().binaryDecoder(bytes, null), mean.averaging, known(table), 0);
  }

  private static ReplicaWeights replica(WeightTable table, WriteScope scope, Mean mean) {
    return Binary.read(
        Binary.bytes(out -> table.write(out, scope)),
        in -> ReplicaWeights.read(in, mean.averaging, known(table), 0));
  }

  private static int known(WeightTable table) {
    return (int) Math.min(LABELS, 3 + table.steps() / 4);
  }

  private static PublishedRows changes(WeightTable table) {
    return Binary.read(
        Binary.bytes(out -> table.write(out, WriteScope.CHANGES)),
        in -> PublishedRows.read(in, known(table), 0));
  }
}
