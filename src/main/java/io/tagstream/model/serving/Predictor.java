package io.tagstream.model.serving;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Labels;
import io.tagstream.data.Limits;
import io.tagstream.data.Prediction;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import io.tagstream.features.FeatureExtractor;
import io.tagstream.features.Features;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Posterior;
import io.tagstream.inference.Scorer;
import io.tagstream.math.Scratch;
import io.tagstream.model.InferenceLimits;
import io.tagstream.model.ModelFamily;
import io.tagstream.model.Structure;
import io.tagstream.model.TaskType;
import io.tagstream.model.Workspace;
import io.tagstream.weights.Weights;
import java.util.List;
import java.util.function.UnaryOperator;

/** Predicts with one {@link ServingModel}. Threads may share it. */
public final class Predictor {
  private final FeatureExtractor extractor;
  private final ModelFamily family;
  private final boolean decodesByMarginals;
  private final Structure structure;
  private final TaskType taskType;
  private final InferenceLimits limits;
  private final Labels labels;
  private final Weights weights;
  private final Scorer scorer;
  private final float inverseTemperature;

  /** A labelling and its score, with the labellings that it was chosen from. */
  private record Decoded(Labellings labellings, int[] path, double score) {
    Decoded(Labellings labellings, int[] path) {
      this(labellings, path, labellings.score(path));
    }
  }

  /**
   * The buffers hold what is cached between predictions, so nothing else may use them meanwhile.
   */
  public Predictor(ServingModel model, Scratch buffers) {
    this.extractor = model.extractor();
    this.family = model.spec().family();
    this.decodesByMarginals = model.spec().decodesByMarginals();
    this.structure = model.structure();
    this.taskType = structure.taskType();
    this.limits = model.spec().limits();
    this.labels = structure.labels();
    this.weights = family.scoringWeights(model.weights(), labels.size());
    this.scorer = structure.scorer(weights, buffers);
    this.inverseTemperature = model.inverseTemperature();
  }

  /** The best labels alone, or the best tags, which is quicker than a whole prediction. */
  public List<String> labels(Input input) {
    if (input.size() == 0) {
      return List.of();
    }
    Workspace workspace = Workspace.fresh();
    return labels(extract(input, 0, workspace.features()), workspace.scratch());
  }

  /** The same, to be scored against an example, which must have the model's structure. */
  public List<String> labelsFor(Example gold) {
    if (labels.size() > 0) {
      taskType.checkTags(gold);
    }
    return labels(gold.input());
  }

  public List<String> labels(Features features, Scratch scratch) {
    return structure.names(decode(features, UnaryOperator.identity(), scratch).path);
  }

  public Labellings labellings(Features features, Scratch scratch) {
    return family.normalise(scorer.score(features, scratch));
  }

  public Prediction predict(Request asked) {
    Request request = taskType == TaskType.CLASSIFYING ? asked.ofWholeText() : asked;
    Input input = request.input();
    boolean tagged = taskType.givesTags();
    if (input.size() == 0) {
      return Prediction.empty(request, tagged);
    }
    if (request.marginals() && !tagged) {
      Limits.check(
          (long) input.size() * labels.size(),
          Limits.REPLY_ENTRIES,
          "marginals (items times labels)");
    }
    Workspace workspace = Workspace.fresh();
    Features features =
        extract(
            input, request.nbest(), request.explain() ? Features.named() : workspace.features());
    Decoded best = decode(features, pins(request), workspace.scratch());
    Labellings labellings = best.labellings;
    Confidences confidences = new Confidences(labellings, inverseTemperature, structure);
    Decoded chosen =
        request.posteriorDecoding() ? posteriorDecode(labellings, confidences.posterior()) : best;
    List<String> names = structure.names(chosen.path);
    return new Prediction(
        input,
        tagged ? List.of() : names,
        chosen.score,
        confidences.confidence(chosen.path, chosen.score),
        tagged ? List.of() : confidences.spans(chosen.path),
        request.nbest() == 0 ? null : scored(labellings.best(request.nbest()), labellings),
        request.samples() == 0
            ? null
            : scored(confidences.samples(request.samples(), request.seed()), labellings),
        request.marginals() ? confidences.marginals() : null,
        request.explain()
            ? new Explainer(features, weights, structure)
                .explain(chosen.path, confidences.posterior())
            : null,
        tagged ? names : null,
        labellings.isExact());
  }

  private Features extract(Input input, int nbest, Features features) {
    if (labels.size() == 0) {
      throw new Refusal("the model has not learned any label yet");
    }
    taskType.check(input);
    limits.check(input, taskType, labels.size(), nbest);
    return taskType.extract(extractor, input, features);
  }

  private UnaryOperator<Labellings> pins(Request request) {
    if (request.pinned().isEmpty()) {
      return UnaryOperator.identity();
    }
    if (taskType.givesTags()) {
      throw new Refusal("pinned labels are for items, and the model has learned tags");
    }
    for (String label : request.pinned()) {
      if (label != null && labels.number(label) < 0) {
        throw new Refusal(
            "pinned label " + Refusal.quote(label) + " is not one of the model's labels");
      }
    }
    int[] pinned = request.pinned().stream().mapToInt(labels::number).toArray();
    return all -> structure.restrict(all, pinned);
  }

  /** Drops the tagging scheme's rules if they leave no labelling. */
  private Decoded decode(Features features, UnaryOperator<Labellings> pins, Scratch scratch) {
    Decoded best = best(pins.apply(labellings(features, scratch)));
    if (best.score == Double.NEGATIVE_INFINITY) {
      Scorer free = structure.unconstrained().scorer(weights, scratch);
      best = best(pins.apply(family.normalise(free.score(features, scratch))));
    }
    return decodesByMarginals
        ? posteriorDecode(best.labellings, best.labellings.posterior())
        : best;
  }

  private static Decoded best(Labellings labellings) {
    return new Decoded(labellings, labellings.best());
  }

  /** The most probable label of each item, over the best hidden states for those. */
  private Decoded posteriorDecode(Labellings labellings, Posterior posterior) {
    int[] path = posterior.decode();
    return new Decoded(
        labellings,
        structure.hidden() == 1
            ? path
            : structure.restrict(labellings, structure.labelsOf(path)).best());
  }

  private List<Prediction.Alternative> scored(List<int[]> paths, Labellings labellings) {
    return paths.stream()
        .map(path -> new Prediction.Alternative(structure.names(path), labellings.score(path)))
        .toList();
  }
}
