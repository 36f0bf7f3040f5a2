package io.tagstream.model;

import io.tagstream.data.Labels;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.data.WriteScope;
import io.tagstream.features.Conjunctions;
import io.tagstream.features.FeatureScales;
import io.tagstream.inference.TemperatureScaling;
import io.tagstream.inference.chain.SchemeDetector;
import io.tagstream.inference.tagset.ChowLiuTree;
import io.tagstream.io.Binary;
import io.tagstream.io.Envelope;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.weights.Averaging;
import java.io.IOException;
import java.util.Objects;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/**
 * What a model has learned, in its stored form. Model files and published versions share this
 * layout; a {@link WriteScope} says how much of each part they hold.
 *
 * @param <W> the learner's table of weights, or a tagger's copy
 */
public record ModelState<W>(
    long examples,
    TaskType taskType,
    Labels labels,
    SchemeDetector scheme,
    TemperatureScaling calibration,
    FeatureScales scales,
    W weights,
    ChowLiuTree tree,
    Conjunctions conjunctions) {

  /** The envelope of a version that a learner publishes to taggers. */
  public static final Envelope PUBLISHED =
      new Envelope("published version", "tagstream weights\n", 1);

  // A release that tokenises or hashes differently needs a new version here. Only this version is
  // read today, so that release must keep its behaviour for the models that store it.
  private static final int TOKENISER_VERSION = 1;
  private static final int FEATURES_VERSION = 1;

  /** Reads weights with so many columns. */
  public interface WeightsReader<W> {
    W read(Decoder in, Averaging averaging, int states) throws IOException;
  }

  /** Reads the header, which {@link WriteScope#CHANGES} leaves out. */
  public static ModelSpec readHeader(Decoder in) throws IOException {
    if (in.readInt() != TOKENISER_VERSION || in.readInt() != FEATURES_VERSION) {
      throw new Refusal("the model needs the tokeniser or features of a later release");
    }
    return new ModelSpec(ModelSettings.of(Binary.readMap(in)));
  }

  /** Reads what follows the header. */
  public static <W> ModelState<W> read(Decoder in, ModelSpec spec, WeightsReader<W> weights)
      throws IOException {
    ModelSettings settings = spec.settings();
    long examples = in.readLong();
    TaskType taskType = TaskType.values()[in.readEnum()];
    Labels labels = new Labels(Binary.readStrings(in));
    int states = Objects.checkIndex(labels.size() * settings.hidden(), Limits.LABELS + 1);
    return new ModelState<>(
        examples,
        taskType,
        labels,
        SchemeDetector.read(in),
        TemperatureScaling.read(in),
        FeatureScales.read(in),
        weights.read(in, spec.averaging(), states),
        taskType == TaskType.TAG_SETS ? ChowLiuTree.read(in, labels.size()) : new ChowLiuTree(),
        settings.induction() > 0 ? Conjunctions.read(in) : new Conjunctions());
  }

  /** Writes the header, if the scope has one, and the state. */
  public void write(
      Encoder out, ModelSettings settings, WriteScope scope, Binary.Writing weightsWriter)
      throws IOException {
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
    weightsWriter.to(out);
    if (taskType == TaskType.TAG_SETS) {
      tree.write(out, scope);
    }
    if (settings.induction() > 0) {
      conjunctions.write(out, scope);
    }
  }
}
