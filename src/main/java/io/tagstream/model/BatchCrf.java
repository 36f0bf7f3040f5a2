package io.tagstream.model;

import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.features.Features;
import io.tagstream.kernels.Kernels;
import io.tagstream.learning.Algorithm;
import io.tagstream.learning.Gradient;
import io.tagstream.learning.Gradients;
import io.tagstream.learning.Lbfgs;
import io.tagstream.learning.Lesson;
import io.tagstream.weights.Averaging;
import io.tagstream.weights.Optimiser;
import io.tagstream.weights.WeightTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Fits a CRF in batch. An online pass comes first: it finds the labels, the scales and the weights
 * worth having, gives a warm start, and leaves the state from which the stream goes on.
 */
public final class BatchCrf {
  /** The L2 penalty on the summed loss where the model's own is zero; without one it overfits. */
  private static final double DEFAULT_PRIOR = 1;

  private static final Optimiser SUM = new Optimiser(false, 1, 0, 0);

  private final Model model;
  private final Parameters parameters;
  private final List<Example> examples;
  private final Optimiser optimiser;
  private final List<Cell> cells = new ArrayList<>();

  private record Cell(long key, int label, float start) {}

  private BatchCrf(Model model, List<Example> examples) {
    this.model = model;
    this.parameters = model.parameters();
    this.examples = examples;
    this.optimiser = model.settings().optimiser();
    parameters.table.forEach((key, label, weight) -> cells.add(new Cell(key, label, weight)));
    // The order of sums must not follow the table's layout.
    cells.sort(Comparator.comparingLong(Cell::key).thenComparingInt(Cell::label));
  }

  public static void checkLearner(ModelSettings settings) {
    if (settings.algorithm() != Algorithm.CRF) {
      throw new Refusal(
          "the lbfgs solver fits the crf learner, not " + settings.algorithm().title());
    }
  }

  /** Refits a CRF that has just learned these examples. */
  public static void fit(
      Model model, List<Example> examples, int iterations, IntConsumer listener) {
    checkLearner(model.settings());
    BatchCrf batch = new BatchCrf(model, examples);
    double[] start = batch.cells.stream().mapToDouble(Cell::start).toArray();
    double l1 = (double) batch.optimiser.l1() * examples.size();
    batch.use(new Lbfgs(batch::evaluate, l1).minimise(start, iterations, listener));
  }

  private void use(double[] weights) {
    for (int i = 0; i < weights.length; i++) {
      parameters.table.overwrite(
          cells.get(i).key, cells.get(i).label, (float) weights[i], optimiser);
    }
  }

  private double evaluate(double[] weights, double[] gradient) {
    use(weights);
    WeightTable gains = new WeightTable(Averaging.NONE);
    double loss = sumLoss((key, factor, row) -> gains.update(key, factor, row, SUM));
    double l2 = optimiser.l2() > 0 ? (double) optimiser.l2() * examples.size() : DEFAULT_PRIOR;
    float[] row = new float[Kernels.pad(parameters.labels.size())];
    for (int i = 0; i < weights.length; i++) {
      Cell cell = cells.get(i);
      if (i == 0 || cell.key != cells.get(i - 1).key) {
        Arrays.fill(row, 0);
        gains.current().addRow(cell.key, 1, row, 0);
      }
      gradient[i] = l2 * weights[i] - row[cell.label];
      loss += l2 * weights[i] * weights[i] / 2;
    }
    return loss;
  }

  private double sumLoss(Gradient.Sink sink) {
    Gradients gradients = Gradients.fine(parameters.labels.size());
    float margin = model.settings().number("margin");
    double loss = 0;
    for (Example example : examples) {
      Workspace workspace = Workspace.fresh();
      Features features = model.featuresAgain(example, workspace);
      if (features != null) {
        Lesson lesson =
            model.lesson(features, model.target(example), workspace.scratch(), gradients, sink);
        loss += example.weight() * lesson.logLoss(margin);
        parameters.learner.learn(lesson);
      }
    }
    return loss;
  }
}
