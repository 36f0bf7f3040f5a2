package io.tagstream.model.training;

import io.tagstream.data.Example;
import io.tagstream.data.Hashing;
import io.tagstream.data.Refusal;
import io.tagstream.features.Features;
import io.tagstream.learning.GradientBuilder;
import io.tagstream.learning.SymmetryBreaker;
import io.tagstream.learning.TrainingStep;
import io.tagstream.learning.batch.DualBlock;
import io.tagstream.math.SparseVector;
import io.tagstream.model.Workspace;
import io.tagstream.model.settings.Algorithm;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.weights.Averaging;
import io.tagstream.weights.Optimiser;
import io.tagstream.weights.WeightTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Fits the max-margin objective, {@code l2 * |w|^2 / 2} plus the mean hinge loss, in its dual. An
 * online pass comes first: it finds the labels and the scales, imputes missing labels, and leaves
 * the state from which online learning can continue.
 */
public final class FrankWolfeSolver {
  /** The L2 penalty on the summed loss where the model's own is zero. */
  private static final double DEFAULT_PRIOR = 10;

  private static final Optimiser PLAIN = new Optimiser(false, 1, 0, 0);

  private final Parameters parameters;
  private final StepFactory steps;
  private final WeightTable solution;
  private final TrainingStep.Context context;
  private final List<Block> blocks = new ArrayList<>();
  private final double penalty;

  private record Block(Example example, DualBlock dual) {}

  /** The objective after so many passes, and the most by which it can exceed the optimum. */
  public record Progress(int passes, double objective, double gap) {
    public boolean isWithin(double share) {
      return gap <= share * objective;
    }
  }

  private FrankWolfeSolver(Model model, List<Example> examples) {
    this.parameters = model.parameters();
    this.steps = new StepFactory(parameters);

    WeightTable table = new WeightTable(Averaging.NONE, parameters.structure().states());
    this.solution = table;
    this.context =
        new TrainingStep.Context(
            steps.newGradientBuilder(GradientBuilder.Precision.FINE),
            (key, factor, deltas) -> table.update(key, factor, deltas, PLAIN),
            SymmetryBreaker.NONE);
    for (Example example : examples) {
      Workspace workspace = Workspace.fresh();
      Features features = steps.extractAgain(example, workspace);
      if (features != null) {
        TrainingStep online =
            model.updater().prepare(features, steps.target(example), workspace.scratch());
        blocks.add(
            new Block(example, new DualBlock(online, parameters.settings().number("margin"))));
      }
    }
    float l2 = parameters.settings().number("l2");
    this.penalty = l2 > 0 ? (double) l2 * blocks.size() : DEFAULT_PRIOR;
  }

  public static void checkLearner(ModelSettings settings) {
    if (settings.algorithm() != Algorithm.SUBGRADIENT) {
      throw new Refusal(
          "the frank-wolfe solver fits the subgradient learner, not "
              + settings.algorithm().title());
    }
    if (!settings.text("loss").equals("standard")
        || settings.number("l1") > 0
        || settings.number("margin") == 0) {
      throw new Refusal("the frank-wolfe solver needs loss=standard, l1=0 and a margin above 0");
    }
  }

  /**
   * Refits a model that has just learned these examples, until the gap is within a share of the
   * objective. The listener is told an estimate after each pass; what is returned is measured.
   */
  public static Progress fit(
      Model model,
      List<Example> examples,
      int maxPasses,
      double share,
      Consumer<Progress> listener) {
    checkLearner(model.settings());
    FrankWolfeSolver solver = new FrankWolfeSolver(model, examples);
    if (solver.blocks.isEmpty()) {
      return new Progress(0, 0, 0);
    }
    Progress reached = solver.solve(maxPasses, share, listener);
    solver.replaceOnlineWeights();
    return reached;
  }

  private Progress solve(int maxPasses, double share, Consumer<Progress> listener) {
    Random random = new Random(Hashing.mix(parameters.settings().integer("seed"), blocks.size()));
    for (int pass = 1; ; pass++) {
      Collections.shuffle(blocks, random);
      Progress estimate = pass(pass, (dual, step) -> dual.step(step, penalty));
      listener.accept(estimate);
      // The weights moved under that estimate, so only a pass without steps can confirm it.
      if (estimate.isWithin(share) || pass >= maxPasses) {
        Progress measured = pass(pass, DualBlock::measure);
        if (measured.isWithin(share) || pass >= maxPasses) {
          return measured;
        }
      }
    }
  }

  private Progress pass(
      int number, BiFunction<DualBlock, TrainingStep, DualBlock.LossAndGap> visit) {
    double[] objective = {0};
    double gap = 0;
    for (Block block : blocks) {
      Workspace workspace = Workspace.fresh();
      Features features = parameters.extract(block.example.input(), workspace.features());
      TrainingStep step =
          steps.step(
              solution.current(),
              features,
              steps.target(block.example),
              workspace.scratch(),
              context);
      DualBlock.LossAndGap measured = visit.apply(block.dual, step);
      objective[0] += measured.loss();
      gap += measured.gap();
    }
    solution
        .averaged()
        .forEach((key, label, weight) -> objective[0] += penalty * weight * weight / 2);
    return new Progress(number, objective[0] / blocks.size(), gap / blocks.size());
  }

  /** Puts the solution in place of the online weights. */
  private void replaceOnlineWeights() {
    WeightTable table = parameters.table;
    Optimiser optimiser = LearnerFactory.optimiser(parameters.settings());
    table.averaged().forEach((key, label, weight) -> table.overwrite(key, label, 0, optimiser));
    solution
        .averaged()
        .forEach(
            (key, label, weight) -> {
              // A zero update allocates the cell.
              table.update(key, 0, new SparseVector(new int[] {label}, new float[1]), optimiser);
              table.overwrite(key, label, weight, optimiser);
            });
    MemoryBudget.of(parameters.settings()).enforce(table, parameters.scales);
  }
}
