package io.tagstream.model.training;

import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.features.Features;
import io.tagstream.learning.Gradient;
import io.tagstream.learning.GradientBuilder;
import io.tagstream.learning.Learner;
import io.tagstream.learning.SymmetryBreaker;
import io.tagstream.learning.TrainingStep;
import io.tagstream.learning.batch.Lbfgs;
import io.tagstream.math.SparseVector;
import io.tagstream.model.Workspace;
import io.tagstream.model.settings.Algorithm;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.weights.Optimiser;
import io.tagstream.weights.WeightTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/**
 * Fits a CRF in batch. An online pass comes first: it finds the labels, the scales and the weights
 * to fit, gives a warm start, and leaves the state from which online learning can continue.
 */
public final class LbfgsSolver {
  /** The L2 penalty on the summed loss where the model's own is zero; without one it overfits. */
  private static final double DEFAULT_PRIOR = 1;

  private final Parameters parameters;
  private final StepFactory steps;
  private final List<Example> examples;
  private final Optimiser optimiser;
  private final int[] labels;
  private final List<Cell> cells = new ArrayList<>();

  private final Map<Long, Range> rows = new HashMap<>();

  /** The cells of one row. */
  private record Range(int from, int to) {}

  private record Cell(long key, int label, float start) {}

  private LbfgsSolver(Model model, List<Example> examples) {
    this.parameters = model.parameters();
    this.steps = new StepFactory(parameters);
    this.examples = examples;
    this.optimiser = LearnerFactory.optimiser(parameters.settings());
    parameters
        .table
        .averaged()
        .forEach((key, label, weight) -> cells.add(new Cell(key, label, weight)));
    // The order of sums must not follow the table's layout.
    cells.sort(Comparator.comparingLong(Cell::key).thenComparingInt(Cell::label));
    for (int i = 0; i < cells.size(); i++) {
      rows.merge(
          cells.get(i).key, new Range(i, i + 1), (before, next) -> new Range(before.from, next.to));
    }
    labels = cells.stream().mapToInt(Cell::label).toArray();
  }

  public static void checkLearner(ModelSettings settings) {
    if (settings.algorithm() != Algorithm.CRF) {
      throw new Refusal(
          "the lbfgs solver fits the crf learner, not " + settings.algorithm().title());
    }
    if (!settings.text("loss").equals("standard")) {
      throw new Refusal("the lbfgs solver fits loss=standard only");
    }
  }

  /** Refits a CRF that has just learned these examples. */
  public static void fit(
      Model model, List<Example> examples, int iterations, IntConsumer listener) {
    checkLearner(model.settings());
    LbfgsSolver batch = new LbfgsSolver(model, examples);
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
    double loss = sumLoss((key, factor, deltas) -> subtract(gradient, key, factor, deltas));
    double l2 = optimiser.l2() > 0 ? (double) optimiser.l2() * examples.size() : DEFAULT_PRIOR;
    for (int i = 0; i < weights.length; i++) {
      gradient[i] += l2 * weights[i];
      loss += l2 * weights[i] * weights[i] / 2;
    }
    return loss;
  }

  private void subtract(double[] gradient, long key, float factor, SparseVector deltas) {
    Range row = rows.get(WeightTable.storedKey(key));
    for (int i = 0; row != null && i < deltas.size(); i++) {
      int cell = Arrays.binarySearch(labels, row.from, row.to, deltas.labels()[i]);
      if (cell >= 0) {
        gradient[cell] -= (double) factor * deltas.amounts()[i];
      }
    }
  }

  private double sumLoss(Gradient.Sink sink) {
    GradientBuilder gradients = steps.newGradientBuilder(GradientBuilder.Precision.FINE);
    float margin = parameters.settings().number("margin");
    Learner learner = LearnerFactory.learner(parameters.settings());
    double loss = 0;
    for (Example example : examples) {
      Workspace workspace = Workspace.fresh();
      Features features = steps.extractAgain(example, workspace);
      if (features != null) {
        TrainingStep step =
            steps.step(
                parameters.table.current(),
                features,
                steps.target(example),
                workspace.scratch(),
                new TrainingStep.Context(gradients, sink, SymmetryBreaker.NONE));
        loss += example.weight() * step.logLoss(margin);
        learner.learn(step);
      }
    }
    return loss;
  }
}
