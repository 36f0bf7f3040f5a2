package io.tagstream.model.training;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.features.Features;
import io.tagstream.learning.Gradient;
import io.tagstream.learning.SymmetryBreaker;
import io.tagstream.learning.Target;
import io.tagstream.learning.TrainingStep;
import io.tagstream.learning.online.Correction;
import io.tagstream.model.ModelFamily;
import io.tagstream.model.Workspace;
import io.tagstream.weights.Optimiser;
import io.tagstream.weights.WeightTable;
import java.util.function.Supplier;

/** Makes the served weights agree with a correction at once, as its sender expects. */
final class Corrector {
  /** How much of a correction stays in the weights. More would fit the mistakes in noisy labels. */
  private static final float PERMANENT_SHARE = 0.3f;

  private static final int MAX_STEPS = 8;

  private final Parameters parameters;
  private final StepFactory steps;
  private final LabelShiftDetector shiftDetector;
  private final Optimiser optimiser;

  Corrector(Parameters parameters, StepFactory steps, LabelShiftDetector shiftDetector) {
    this.parameters = parameters;
    this.steps = steps;
    this.shiftDetector = shiftDetector;
    this.optimiser = LearnerFactory.optimiser(parameters.settings());
  }

  boolean appliesTo(Example example) {
    return example.correction()
        && example.weight() >= 1
        && parameters.spec.family() == ModelFamily.LINEAR;
  }

  void correct(Input input, Target target) {
    Workspace workspace = Workspace.fresh();
    Features features = parameters.extract(input, workspace.features());
    WeightTable table = parameters.table;
    // Weights that adapted early to a label shift would hide it from the detector.
    float permanentShare = shiftDetector.isStable() ? PERMANENT_SHARE : 0;
    Gradient.Sink sink =
        (key, factor, deltas) -> table.shiftAverage(key, factor, deltas, optimiser, permanentShare);
    TrainingStep.Context context =
        new TrainingStep.Context(steps.gradients(), sink, SymmetryBreaker.NONE);
    Supplier<TrainingStep> served =
        () -> steps.step(table.averaged(), features, target, workspace.scratch().reset(), context);
    // Early in training the average moves so fast that completing a step may undo the correction.
    for (int i = 0; i < MAX_STEPS && Correction.apply(served); i++) {
      table.completeStep();
    }
  }
}
