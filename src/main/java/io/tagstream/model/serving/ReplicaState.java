package io.tagstream.model.serving;

import io.tagstream.data.Labels;
import io.tagstream.features.Conjunctions;
import io.tagstream.features.FeatureExtractor;
import io.tagstream.features.FeatureScales;
import io.tagstream.model.ModelSpec;
import io.tagstream.model.ModelState;
import io.tagstream.model.ModelSummary;
import io.tagstream.model.StructureCache;
import io.tagstream.weights.ReplicaWeights;
import java.io.IOException;
import org.apache.avro.io.Decoder;

/** The parts that a replica's versions are applied to. For one writer, or any number of readers. */
final class ReplicaState {
  private final ModelSpec spec;
  private final FeatureScales scales;
  private final Conjunctions conjunctions;
  private final ReplicaWeights weights;
  private final FeatureExtractor extractor;
  private final StructureCache structure;
  private long examples;
  private float inverseTemperature;

  private ReplicaState(ModelSpec spec, ModelState<ReplicaWeights> base) {
    this.spec = spec;
    this.scales = base.scales();
    this.conjunctions = base.conjunctions();
    this.weights = base.weights();
    this.extractor = spec.extractor(scales, conjunctions);
    this.structure = new StructureCache(spec);
    replaceSmallParts(base);
  }

  static ReplicaState readBase(Decoder in) throws IOException {
    ModelSpec spec = ModelState.readHeader(in);
    return new ReplicaState(spec, ModelState.read(in, spec, ReplicaWeights::read));
  }

  /** Changes nothing, so it needs no lock. */
  ModelState<ReplicaWeights> readChanges(Decoder in) throws IOException {
    return ModelState.read(in, spec, ReplicaWeights::read);
  }

  void apply(ModelState<ReplicaWeights> changes) {
    scales.putAll(changes.scales());
    weights.apply(changes.weights());
    conjunctions.addAll(changes.conjunctions());
    replaceSmallParts(changes);
  }

  /** The parts that every version holds in full. */
  private void replaceSmallParts(ModelState<ReplicaWeights> version) {
    examples = version.examples();
    inverseTemperature = version.calibration().inverseTemperature();
    Labels labels = version.labels().names().equals(labels().names()) ? labels() : version.labels();
    structure.update(version.taskType(), labels, version.scheme(), version.tree());
  }

  Labels labels() {
    return structure.get().labels();
  }

  ServingModel model() {
    return new ServingModel(
        spec, extractor, structure.get(), weights.averaged(), inverseTemperature);
  }

  ModelSummary summary(boolean withChecksum) {
    ServingModel model = model();
    return model.summary(examples, withChecksum ? Checksum.of(model, scales, conjunctions) : "");
  }
}
