package io.tagstream.model;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Labels;
import io.tagstream.data.Limits;
import io.tagstream.data.Prediction;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import io.tagstream.features.Extractor;
import io.tagstream.features.Features;
import io.tagstream.inference.Constraints;
import io.tagstream.inference.Labellings;
import io.tagstream.inference.Scorer;
import io.tagstream.kernels.Scratch;
import io.tagstream.learning.Learner;
import io.tagstream.learning.Target;
import io.tagstream.weights.Weights;
import java.util.List;
import java.util.function.UnaryOperator;

/** Predicts with one state of a model. Threads may share it. */
public final class Predictor {
  private final Extractor extractor;
  private final Learner learner;
  private final Labels labels;
  private final Weights weights;
  private final Constraints constraints;
  private final Scorer scorer;
  private final float sharpness;
  private final boolean classifies;

  /** A labelling and its score, with the choice that it was made from. */
  private record Decoded(Labellings among, int[] path, double score) {}

  Predictor(Parameters parameters, Weights stored, Scratch own) {
    this.extractor = parameters.extractor;
    this.learner = parameters.learner;
    this.labels = parameters.labels;
    this.weights = learner.interpret(stored, parameters.table.size(), labels.size());
    this.constraints = parameters.constraints();
    this.scorer = new Scorer(weights, constraints, own);
    this.classifies = parameters.purpose == Purpose.CLASSIFYING;
    this.sharpness = parameters.calibration.factor();
  }

  /** The best labels alone, which is quicker than a whole prediction. */
  public List<String> labels(Input input) {
    if (input.size() == 0) {
      return List.of();
    }
    Workspace workspace = Workspace.fresh();
    return labels(extract(input, workspace.features()), workspace.scratch());
  }

  List<String> labels(Features features, Scratch scratch) {
    return labels.names(decode(features, UnaryOperator.identity(), scratch).path);
  }

  Labellings labellings(Features features, Scratch scratch) {
    return learner.interpret(scorer.score(features, scratch));
  }

  public Prediction predict(Request asked) {
    Request request = classifies ? asked.ofWholeText() : asked;
    Input input = request.input();
    if (input.size() == 0) {
      return Prediction.empty(request);
    }
    if (request.marginals()) {
      Limits.check(
          (long) input.size() * labels.size(),
          Limits.REPLY_ENTRIES,
          "marginals (items times labels)");
    }
    Workspace workspace = Workspace.fresh();
    Features features = extract(input, request.explain() ? Features.named() : workspace.features());
    Decoded best = decode(features, pins(request), workspace.scratch());
    Beliefs beliefs = new Beliefs(best.among, sharpness, labels);
    int[] path = request.posteriorDecoding() ? beliefs.posterior().decode() : best.path;
    double score = path == best.path ? best.score : best.among.score(path);
    return new Prediction(
        input,
        labels.names(path),
        score,
        beliefs.confidence(score),
        beliefs.spans(path),
        request.nbest() == 0 ? null : scored(best.among.best(request.nbest()), best.among),
        request.samples() == 0
            ? null
            : scored(beliefs.samples(request.samples(), request.seed()), best.among),
        request.marginals() ? beliefs.marginals() : null,
        request.explain()
            ? new Explainer(features, weights, labels).explain(path, beliefs.posterior())
            : null);
  }

  private Features extract(Input input, Features features) {
    if (labels.size() == 0) {
      throw new Refusal("the model has not learned any label yet");
    }
    Workspace.checkLattice(input, labels);
    return extractor.extract(input, features);
  }

  private UnaryOperator<Labellings> pins(Request request) {
    if (request.pinned().isEmpty()) {
      return UnaryOperator.identity();
    }
    for (String label : request.pinned()) {
      if (label != null && labels.number(label) < 0) {
        throw new Refusal(
            "pinned label " + Refusal.quote(label) + " is not one of the model's labels");
      }
    }
    return new Target(new Example(request.input(), request.pinned()), labels, new float[0][])
        ::restrict;
  }

  /** The scheme's rules give way where they would leave no labelling. */
  private Decoded decode(Features features, UnaryOperator<Labellings> pins, Scratch scratch) {
    Decoded best = best(pins.apply(labellings(features, scratch)));
    if (best.score == Double.NEGATIVE_INFINITY) {
      Scorer free = new Scorer(weights, constraints.lifted(), scratch);
      return best(pins.apply(learner.interpret(free.score(features, scratch))));
    }
    return best;
  }

  private static Decoded best(Labellings among) {
    int[] path = among.best();
    return new Decoded(among, path, among.score(path));
  }

  private List<Prediction.Alternative> scored(List<int[]> paths, Labellings among) {
    return paths.stream()
        .map(path -> new Prediction.Alternative(labels.names(path), among.score(path)))
        .toList();
  }
}
