package io.tagstream.model.training;

import io.tagstream.data.Example;
import io.tagstream.data.Hashing;
import io.tagstream.data.Input;
import io.tagstream.data.Labels;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.data.WriteScope;
import io.tagstream.features.Features;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.TemperatureScaling;
import io.tagstream.io.PackedExample;
import io.tagstream.learning.Gradient;
import io.tagstream.learning.GradientBuilder;
import io.tagstream.learning.Learner;
import io.tagstream.learning.SymmetryBreaker;
import io.tagstream.learning.Target;
import io.tagstream.learning.TrainingStep;
import io.tagstream.learning.online.Correction;
import io.tagstream.learning.online.FeatureInduction;
import io.tagstream.math.Scratch;
import io.tagstream.model.ModelSummary;
import io.tagstream.model.Structure;
import io.tagstream.model.TaskType;
import io.tagstream.model.Workspace;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.serving.Replica;
import io.tagstream.model.settings.AllowedLabels;
import io.tagstream.model.settings.CostMatrix;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.weights.Optimiser;
import io.tagstream.weights.WeightTable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A model that learns. For one thread at a time. */
public final class Model {
  /** How much of a correction stays in the weights. More would fit a noisy feed's mistakes. */
  private static final float LASTING_SHARE = 0.3f;

  /** Corrections are few and hard, so a model that lives on them needs more steps. */
  private static final int REPLAYS_AFTER_CORRECTION = 8;

  private static final int CORRECTION_ROUNDS = 8;

  private final Parameters parameters;
  private final Reservoir reservoir;
  private final LabelShiftDetector overruling;
  private final FeatureInduction induction;
  private final Optimiser optimiser;
  private final CostMatrix costs;
  private final AllowedLabels allowed;
  private final boolean scaling;
  private final boolean overrules;
  private final int replays;
  private final long seed;
  private final MemoryBudget budget;
  private float[][] costRows;
  private GradientBuilder gradients;
  private @Nullable String labelShift;

  public Model(ModelSettings settings) {
    this(
        new Parameters(settings),
        new Reservoir((int) settings.integer("reservoir")),
        new LabelShiftDetector(),
        new FeatureInduction(settings.induction()));
  }

  Model(
      Parameters parameters,
      Reservoir reservoir,
      LabelShiftDetector overruling,
      FeatureInduction induction) {
    this.parameters = parameters;
    this.induction = induction;
    this.reservoir = reservoir;
    this.overruling = overruling;
    ModelSettings settings = parameters.settings;
    this.optimiser = settings.optimiser();
    this.costs = settings.costs();
    this.allowed = settings.allowedLabels();
    this.scaling = settings.recipe().scaling();
    this.overrules = settings.overrules();
    this.replays = (int) settings.integer("replay");
    this.seed = settings.integer("seed");
    this.budget = new MemoryBudget(settings.integer("memory") << 20);
    useLabels(parameters.labels);
  }

  /** Learns an example, or refuses it and changes nothing. */
  public void learn(Example example) {
    learn(example, false);
  }

  /**
   * The same, and returns the labels or tags that it predicted before: none if it knew no labels
   * yet.
   */
  public List<String> predictAndLearn(Example example) {
    return learn(example, true);
  }

  private List<String> learn(Example example, boolean predictFirst) {
    Input input = example.input();
    TaskType taskType =
        parameters.labels.size() > 0
            ? parameters.taskType
            : TaskType.of(example, parameters.structure().hidden());
    Labels labels = admit(example, taskType);
    Workspace workspace = Workspace.fresh();
    Features features = taskType.extract(parameters.extractor, input, workspace.features());
    Limits.check(features.count(), Limits.LEARNED_FEATURES, "features in one example");
    List<String> predicted = List.of();
    if (predictFirst && input.size() > 0 && parameters.labels.size() > 0) {
      predicted = servedNow(workspace).labels(features, workspace.scratch());
    }
    // Nothing is refused from here on.
    labelShift = null;
    long number = parameters.examples++;
    if (example.teaches() && labels.size() > 0) {
      parameters.taskType = taskType.after(input);
      teach(example, number, labels, features, workspace);
    } else if (example.id() != null) {
      forget(example.id());
    }
    return predicted;
  }

  private void teach(
      Example example, long number, Labels labels, Features features, Workspace workspace) {
    Input input = example.input();
    boolean familiar = labels == parameters.labels;
    if (!familiar) {
      useLabels(labels);
    }
    Target target = target(example);
    if (familiar && TemperatureScaling.wants(number)) {
      calibrate(features, target, workspace);
    }
    Structure before = parameters.structure();
    parameters.observe(example, target);
    if (parameters.structure() != before) {
      gradients = parameters.structure().gradients(GradientBuilder.Precision.SPARSE);
    }
    if (scaling && parameters.scales.observe(input)) {
      parameters.extract(input, features);
    }
    TrainingStep lesson = lesson(features, target, workspace.scratch().reset());
    LabelShift verdict =
        overrules && example.tags() == null ? overruling.observe(lesson, target, number) : null;
    step(lesson);
    if (replays > 0) {
      // What an example replaces must not be replayed once more.
      boolean revises = reservoir.has(example.id());
      int rounds = example.correction() ? REPLAYS_AFTER_CORRECTION : 1;
      replay(revises ? 0 : rounds);
      reservoir.offer(example.id(), number, () -> PackedExample.pack(example, labels), seed);
      replay(revises ? rounds : 0);
    }
    if (verdict != null) {
      follow(verdict);
    } else if (mayBeCorrection(example)) {
      correct(input, target);
    }
  }

  /** Lets go of what the feed has overruled. */
  private void follow(LabelShift verdict) {
    labelShift = verdict.describe();
    Labels labels = parameters.labels;
    reservoir.removeIf(
        (packed, number) ->
            verdict.invalidates(PackedExample.unpack(packed, labels), number, labels));
    useLabels(verdict.renamed(labels));
  }

  private boolean mayBeCorrection(Example example) {
    return example.correction() && example.weight() >= 1 && parameters.learner.isLinear();
  }

  /** The sender of a correction expects to see it served at once. */
  private void correct(Input input, Target target) {
    Workspace workspace = Workspace.fresh();
    Features features = parameters.extract(input, workspace.features());
    WeightTable table = parameters.table;
    // Weights that ran ahead of a change in the feed would hide it from the overruling.
    float lasting = overruling.isStable() ? LASTING_SHARE : 0;
    Gradient.Sink shift =
        (key, factor, deltas) -> table.shiftAverage(key, factor, deltas, optimiser, lasting);
    TrainingStep.Context context = new TrainingStep.Context(gradients, shift, SymmetryBreaker.NONE);
    Supplier<TrainingStep> served =
        () ->
            parameters.lesson(
                table.averaged(), features, target, workspace.scratch().reset(), context);
    // A young model's average moves so fast that the step itself may take the correction back.
    for (int round = 0; round < CORRECTION_ROUNDS && Correction.apply(served); round++) {
      table.completeStep();
    }
  }

  /**
   * What the last example that was learned showed the feed to have overruled, in words; or null.
   */
  public @Nullable String labelShift() {
    return labelShift;
  }

  /** Drops the example with this id from replay, if it is there. The weights stay as they are. */
  public void forget(String id) {
    reservoir.forget(id);
  }

  /** Another epoch over examples that this model has already learned, in a seeded order. */
  public void learnEpoch(List<Example> examples) {
    List<Example> shuffled = new ArrayList<>(examples);
    Collections.shuffle(shuffled, new Random(Hashing.mix(seed, parameters.examples)));
    for (Example example : shuffled) {
      parameters.examples++;
      repeat(example);
      replay(1);
    }
  }

  /** The model's labels with the example's, if the example can be learned. */
  private Labels admit(Example example, TaskType taskType) {
    taskType.check(example);
    allowed.check(example.names());
    Learner learner = parameters.learner;
    if (learner.needsChain() && !taskType.labelsChains()) {
      throw cannotLearn(taskType.givesTags() ? "tags" : "edges");
    }
    if (!learner.takesPartialLabels() && example.isPartial()) {
      throw cannotLearn("partial labels (null or covers)");
    }
    if (!learner.takesNegativeValues()
        && example.input().features().stream()
            .flatMap(item -> item.values().stream())
            .anyMatch(value -> value < 0)) {
      throw cannotLearn("negative feature values");
    }
    Labels labels = parameters.labels.with(example.names());
    parameters.limits.check(example.input(), taskType, labels.size(), 0);
    return labels;
  }

  private Refusal cannotLearn(String what) {
    return new Refusal(
        "the " + parameters.settings.algorithm().title() + " learner cannot take " + what);
  }

  private void useLabels(Labels labels) {
    parameters.labels = labels;
    parameters.restructure();
    Structure structure = parameters.structure();
    parameters.table.widen(structure.states());
    costRows = structure.costRows(costs);
    gradients = structure.gradients(GradientBuilder.Precision.SPARSE);
    overruling.useLabels(labels);
  }

  private void calibrate(Features features, Target target, Workspace workspace) {
    Labellings served = servedNow(workspace).labellings(features, workspace.scratch());
    if (target.isPossibleIn(served)) {
      parameters.calibration.update(served, target::logLoss);
    }
  }

  private Predictor servedNow(Workspace workspace) {
    return new Predictor(parameters, parameters.table.averaged(), workspace.scratch().reset());
  }

  private void replay(int rounds) {
    for (int i = 0; i < rounds * replays && !reservoir.isEmpty(); i++) {
      repeat(
          PackedExample.unpack(reservoir.draw(seed, parameters.table.steps()), parameters.labels));
    }
  }

  private void repeat(Example example) {
    Workspace workspace = Workspace.fresh();
    Features features = featuresAgain(example, workspace);
    if (features != null) {
      step(lesson(features, target(example), workspace.scratch()));
    }
  }

  /**
   * Null if the example teaches nothing, or has outgrown a limit as the model gained labels or
   * lists.
   */
  @Nullable Features featuresAgain(Example example, Workspace workspace) {
    if (!example.teaches() || parameters.labels.size() == 0) {
      return null;
    }
    try {
      parameters.taskType.check(example);
      parameters.limits.check(example.input(), parameters.taskType, parameters.labels.size(), 0);
      return parameters.extract(example.input(), workspace.features());
    } catch (Refusal outgrown) {
      return null;
    }
  }

  private void step(TrainingStep lesson) {
    induction.observe(lesson, parameters.induced, Hashing.mix(seed, parameters.table.steps()));
    parameters.learner.learn(lesson);
    parameters.table.completeStep();
    budget.enforce(parameters.table, parameters.scales);
  }

  Target target(Example example) {
    return parameters.structure().target(example, costRows);
  }

  TrainingStep lesson(Features features, Target target, Scratch scratch) {
    WeightTable table = parameters.table;
    Gradient.Sink update = (key, factor, deltas) -> table.update(key, factor, deltas, optimiser);
    SymmetryBreaker hint = SymmetryBreaker.at(table.steps(), seed);
    return parameters.lesson(
        table.current(),
        features,
        target,
        scratch,
        new TrainingStep.Context(gradients, update, hint));
  }

  /** This model under changed settings; this object must not be used again. */
  public Model withSettings(Map<String, String> changes) {
    Model configured =
        new Model(
            parameters.with(parameters.settings.with(changes)), reservoir, overruling, induction);
    if (configured.replays == 0) {
      reservoir.clear();
    } else if (!configured.allowed.text().equals(allowed.text())) {
      reservoir.removeIf(
          (packed, number) ->
              !PackedExample.unpack(packed, parameters.labels).names().stream()
                  .allMatch(configured.allowed::allows));
    }
    return configured;
  }

  /** A predictor of the weights as they stand, valid until the model next learns. */
  public Predictor predictor() {
    return new Predictor(parameters, parameters.table.frozen(), new Scratch());
  }

  /** The same without a copy of the weights: quicker to make, slower to use. */
  Predictor view(boolean averaged) {
    WeightTable table = parameters.table;
    return new Predictor(parameters, averaged ? table.averaged() : table.current(), new Scratch());
  }

  public ModelSettings settings() {
    return parameters.settings;
  }

  public long examples() {
    return parameters.examples;
  }

  /** What the setting {@code memory} bounds. */
  public long bytesAtMost() {
    return parameters.table.bytesAtMost() + parameters.scales.bytes();
  }

  public ModelSummary summary() {
    return parameters.summary(true);
  }

  /** Writes a version for a {@link Replica}: a base, or the changes since the last version. */
  public void publish(OutputStream out, boolean base) throws IOException {
    Replica.FORMAT.write(
        out, encoder -> parameters.write(encoder, base ? WriteScope.SERVING : WriteScope.CHANGES));
    parameters.markPublished();
  }

  /** Stops keeping changes; the next version must be a base. */
  public void stopTrackingChanges() {
    parameters.table.stopTrackingChanges();
  }

  /** Whether changes alone can bring a replica up to date. */
  public boolean tracksChanges() {
    return parameters.table.tracksChanges();
  }

  Parameters parameters() {
    return parameters;
  }

  Reservoir reservoir() {
    return reservoir;
  }

  LabelShiftDetector overruling() {
    return overruling;
  }

  FeatureInduction induction() {
    return induction;
  }

  MemoryBudget budget() {
    return budget;
  }
}
