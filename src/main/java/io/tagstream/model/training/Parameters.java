package io.tagstream.model.training;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Labels;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.data.WriteScope;
import io.tagstream.features.Conjunctions;
import io.tagstream.features.FeatureExtractor;
import io.tagstream.features.FeatureScales;
import io.tagstream.features.Features;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.TemperatureScaling;
import io.tagstream.inference.chain.SchemeConstraint;
import io.tagstream.inference.chain.SchemeDetector;
import io.tagstream.inference.chain.TransitionConstraints;
import io.tagstream.inference.tagset.ChowLiuTree;
import io.tagstream.inference.tagset.TagPairs;
import io.tagstream.io.Binary;
import io.tagstream.learning.Learner;
import io.tagstream.learning.Target;
import io.tagstream.learning.TrainingStep;
import io.tagstream.math.Scratch;
import io.tagstream.model.Checksum;
import io.tagstream.model.InferenceLimits;
import io.tagstream.model.ModelSummary;
import io.tagstream.model.Structure;
import io.tagstream.model.TaskType;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.weights.WeightTable;
import io.tagstream.weights.Weights;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** All that a prediction reads. A learner moves these, and a tagger holds a copy. */
public final class Parameters {
  /** What a model's features mean. A release that cuts or hashes otherwise must keep these too. */
  private static final int TOKENISER_VERSION = 1;

  private static final int FEATURES_VERSION = 1;

  public final ModelSettings settings;
  public final Learner learner;
  public final FeatureExtractor extractor;
  public final FeatureScales scales;
  public final WeightTable table;
  public final Conjunctions induced;
  public final InferenceLimits limits;
  ChowLiuTree tree = new ChowLiuTree();
  public Labels labels = new Labels(List.of());
  SchemeDetector scheme = new SchemeDetector();
  public TemperatureScaling calibration = new TemperatureScaling();
  long examples;
  public TaskType taskType = TaskType.UNKNOWN;

  private final boolean constrained;
  private Structure structure;
  private int[] parents = tree.parents();

  /** What changes from one version to the next. */
  public record Changes(
      long examples,
      TaskType taskType,
      Labels labels,
      SchemeDetector scheme,
      TemperatureScaling calibration,
      FeatureScales scales,
      WeightTable table,
      ChowLiuTree tree,
      Conjunctions induced) {

    public static Changes read(Decoder in, ModelSettings settings) throws IOException {
      long examples = in.readLong();
      TaskType taskType = TaskType.values()[in.readEnum()];
      Labels labels = new Labels(Binary.readStrings(in));
      int states = Objects.checkIndex(labels.size() * settings.hidden(), Limits.LABELS + 1);
      return new Changes(
          examples,
          taskType,
          labels,
          SchemeDetector.read(in),
          TemperatureScaling.read(in),
          FeatureScales.read(in),
          WeightTable.read(in, settings.averaging(), states),
          taskType == TaskType.TAG_SETS ? ChowLiuTree.read(in, labels.size()) : new ChowLiuTree(),
          settings.induction() > 0 ? Conjunctions.read(in) : new Conjunctions());
    }
  }

  Parameters(ModelSettings settings) {
    this(
        settings,
        new FeatureScales(),
        new WeightTable(settings.averaging(), 0),
        new Conjunctions());
  }

  private Parameters(
      ModelSettings settings, FeatureScales scales, WeightTable table, Conjunctions induced) {
    this.settings = settings;
    this.learner = settings.learner();
    this.constrained = settings.constrained();
    this.extractor =
        new FeatureExtractor(settings.recipe(), scales, settings.expansions(scales, induced));
    this.scales = scales;
    this.table = table;
    this.induced = induced;
    this.limits = settings.limits();
    this.structure = structure(Set.of());
  }

  private Parameters(ModelSettings settings, Changes all) {
    this(settings, all.scales, all.table, all.induced);
    takeSmallParts(all);
  }

  /** The same weights under other settings. */
  Parameters with(ModelSettings others) {
    return new Parameters(
        others,
        new Changes(examples, taskType, labels, scheme, calibration, scales, table, tree, induced));
  }

  public void apply(Changes changes) {
    scales.putAll(changes.scales);
    table.apply(changes.table);
    induced.addAll(changes.induced);
    takeSmallParts(changes);
  }

  private void takeSmallParts(Changes changes) {
    examples = changes.examples;
    taskType = changes.taskType;
    labels = changes.labels.names().equals(labels.names()) ? labels : changes.labels;
    scheme = changes.scheme;
    calibration = changes.calibration;
    tree = changes.tree;
    restructure();
  }

  /** Takes note of how an example's labels go together. */
  void observe(Example example, Target target) {
    if (taskType.labelsChains()) {
      scheme.observe(target.labels(), labels);
    } else if (taskType == TaskType.TAG_SETS && settings.fitsTree()) {
      tree.observe(example.names().stream().mapToInt(labels::number).toArray(), labels.size());
    }
    restructure();
  }

  /** To be called when the purpose, the labels or what is known of them has changed. */
  void restructure() {
    Set<SchemeConstraint> rules = constrained ? scheme.satisfied() : Set.of();
    if (structure.labels() != labels
        || structure.taskType() != taskType
        || !structure.constraints().rules().equals(rules)
        || !Arrays.equals(parents, tree.parents())) {
      parents = tree.parents();
      structure = structure(rules);
    }
  }

  private Structure structure(Set<SchemeConstraint> rules) {
    int hidden = settings.hidden();
    return new Structure(
        taskType,
        labels,
        hidden,
        new TransitionConstraints(labels, hidden, rules, taskType == TaskType.SEQUENCES),
        taskType == TaskType.TAG_SETS ? settings.pairs(labels.size(), tree) : TagPairs.all(0),
        settings.inference());
  }

  public Structure structure() {
    return structure;
  }

  /** Starts the next set of {@link WriteScope#CHANGES}. */
  void markPublished() {
    table.markPublished();
    scales.markPublished();
    induced.markPublished();
  }

  /** An example that breaks the scheme's rules is learned without them. */
  TrainingStep lesson(
      Weights weights,
      Features features,
      Target target,
      Scratch scratch,
      TrainingStep.Context context) {
    Labellings scores = structure.scorer(weights, scratch).score(features, scratch);
    if (!structure.constraints().rules().isEmpty() && !target.isPossibleIn(scores)) {
      scores = structure.unconstrained().scorer(weights, scratch).score(features, scratch);
    }
    return new TrainingStep(features, scores, target, context);
  }

  Features extract(Input input, Features features) {
    return taskType.extract(extractor, input, features);
  }

  public ModelSummary summary(boolean withChecksum) {
    return new ModelSummary(
        settings, examples, labels.names(), table.size(), withChecksum ? Checksum.of(this) : "");
  }

  void write(Encoder out, WriteScope scope) throws IOException {
    if (scope != WriteScope.CHANGES) {
      out.writeInt(TOKENISER_VERSION);
      out.writeInt(FEATURES_VERSION);
      Binary.writeMap(out, settings.values());
    }
    out.writeLong(examples);
    out.writeEnum(taskType.ordinal());
    Binary.writeStrings(out, labels.names());
    scheme.write(out);
    calibration.write(out);
    scales.write(out, scope);
    table.write(out, scope);
    if (taskType == TaskType.TAG_SETS) {
      tree.write(out, scope);
    }
    if (settings.induction() > 0) {
      induced.write(out, scope);
    }
  }

  public static Parameters read(Decoder in) throws IOException {
    if (in.readInt() != TOKENISER_VERSION || in.readInt() != FEATURES_VERSION) {
      throw new Refusal("the model needs the tokeniser or features of a later release");
    }
    ModelSettings settings = ModelSettings.of(Binary.readMap(in));
    return new Parameters(settings, Changes.read(in, settings));
  }
}
