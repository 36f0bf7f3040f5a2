package io.tagstream.model;

import io.tagstream.data.Extent;
import io.tagstream.data.Labels;
import io.tagstream.data.Refusal;
import io.tagstream.features.Extractor;
import io.tagstream.features.Scales;
import io.tagstream.inference.Constraints;
import io.tagstream.inference.Scheme;
import io.tagstream.inference.SchemeRule;
import io.tagstream.io.Binary;
import io.tagstream.learning.Calibration;
import io.tagstream.learning.Learner;
import io.tagstream.weights.Averaging;
import io.tagstream.weights.WeightTable;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** All that a prediction reads. A learner moves these, and a tagger holds a copy. */
final class Parameters {
  /** What a model's features mean. A release that cuts or hashes otherwise must keep these too. */
  private static final int TOKENISER_VERSION = 1;

  private static final int FEATURES_VERSION = 1;

  final ModelSettings settings;
  final Learner learner;
  final Extractor extractor;
  final Scales scales;
  final WeightTable table;
  Labels labels = new Labels(List.of());
  Scheme scheme = new Scheme();
  Calibration calibration = new Calibration();
  long examples;
  Purpose purpose = Purpose.UNKNOWN;

  private final boolean constrained;
  private Constraints constraints = new Constraints(labels, Set.of());

  /** What changes from one version to the next. */
  record Changes(
      long examples,
      Purpose purpose,
      Labels labels,
      Scheme scheme,
      Calibration calibration,
      Scales scales,
      WeightTable table) {

    static Changes read(Decoder in, Averaging averaging) throws IOException {
      long examples = in.readLong();
      Purpose purpose = Purpose.values()[in.readEnum()];
      Labels labels = new Labels(Binary.readStrings(in));
      return new Changes(
          examples,
          purpose,
          labels,
          Scheme.read(in),
          Calibration.read(in),
          Scales.read(in),
          WeightTable.read(in, averaging, labels.size()));
    }
  }

  Parameters(ModelSettings settings) {
    this(settings, new Scales(), new WeightTable(settings.averaging(), 0));
  }

  private Parameters(ModelSettings settings, Scales scales, WeightTable table) {
    this.settings = settings;
    this.learner = settings.learner();
    this.constrained = settings.constrained();
    this.extractor = new Extractor(settings.recipe(), scales);
    this.scales = scales;
    this.table = table;
  }

  private Parameters(ModelSettings settings, Changes all) {
    this(settings, all.scales, all.table);
    takeSmallParts(all);
  }

  /** The same weights under other settings. */
  Parameters with(ModelSettings others) {
    return new Parameters(
        others, new Changes(examples, purpose, labels, scheme, calibration, scales, table));
  }

  void apply(Changes changes) {
    scales.putAll(changes.scales);
    table.apply(changes.table);
    takeSmallParts(changes);
  }

  private void takeSmallParts(Changes changes) {
    examples = changes.examples;
    purpose = changes.purpose;
    labels = changes.labels.names().equals(labels.names()) ? labels : changes.labels;
    scheme = changes.scheme;
    calibration = changes.calibration;
    updateConstraints();
  }

  /** To be called when the labels or the scheme's counts have changed. */
  void updateConstraints() {
    Set<SchemeRule> rules = constrained ? scheme.obeyed() : Set.of();
    if (constraints.labels() != labels || !constraints.rules().equals(rules)) {
      constraints = new Constraints(labels, rules);
    }
  }

  Constraints constraints() {
    return constraints;
  }

  Summary summary(boolean withChecksum) {
    return new Summary(
        settings, examples, labels.names(), table.size(), withChecksum ? Checksum.of(this) : "");
  }

  void write(Encoder out, Extent extent) throws IOException {
    if (extent != Extent.CHANGES) {
      out.writeInt(TOKENISER_VERSION);
      out.writeInt(FEATURES_VERSION);
      Binary.writeMap(out, settings.values());
    }
    out.writeLong(examples);
    out.writeEnum(purpose.ordinal());
    Binary.writeStrings(out, labels.names());
    scheme.write(out);
    calibration.write(out);
    scales.write(out, extent);
    table.write(out, extent);
  }

  static Parameters read(Decoder in) throws IOException {
    if (in.readInt() != TOKENISER_VERSION || in.readInt() != FEATURES_VERSION) {
      throw new Refusal("the model needs the tokeniser or features of a later release");
    }
    ModelSettings settings = ModelSettings.of(Binary.readMap(in));
    return new Parameters(settings, Changes.read(in, settings.averaging()));
  }
}
