package io.tagstream.model;

import io.tagstream.data.Hashing;
import io.tagstream.features.FeatureExtractor;
import io.tagstream.inference.tagset.TagPairs;
import io.tagstream.io.Binary;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Parameters;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.avro.io.Encoder;

/** A digest of all that a prediction reads, whatever its layout in memory. */
public final class Checksum {
  private static final int BYTES = 16;

  private Checksum() {}

  public static String of(Parameters parameters) {
    // Sums do not depend on the order of the table.
    long[] sums = new long[2];
    parameters.table.forEach(
        (key, label, weight) -> {
          if (weight != 0) {
            long cell = Hashing.mix(Hashing.mix(key, label), Float.floatToIntBits(weight));
            sums[0] += cell;
            sums[1] += Hashing.mix(cell, key);
          }
        });
    FeatureExtractor.Options recipe = parameters.settings.recipe();
    byte[] all =
        Binary.bytes(
            out -> {
              out.writeString(parameters.settings.algorithm().title());
              out.writeString(recipe.template());
              out.writeBoolean(parameters.taskType == TaskType.CLASSIFYING);
              out.writeBoolean(recipe.rich());
              out.writeBoolean(recipe.scaling());
              Binary.writeMap(out, recipe.lexicons());
              Binary.writeStrings(out, parameters.labels.names());
              Binary.writeStrings(
                  out,
                  parameters.structure().constraints().rules().stream().map(Enum::name).toList());
              out.writeFloat(parameters.calibration.inverseTemperature());
              out.writeLong(parameters.scales.fingerprint());
              out.writeInt(parameters.table.size());
              out.writeLong(sums[0]);
              out.writeLong(sums[1]);
              writeStructure(out, parameters);
            });
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(all), 0, BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  /** What predictions read beyond a plain chain's parts. */
  private static void writeStructure(Encoder out, Parameters parameters) throws IOException {
    ModelSettings settings = parameters.settings;
    List<String> read = new ArrayList<>();
    if (settings.hidden() > 1) {
      read.add("hidden");
    }
    if (parameters.learner.predictsByMarginals(1)) {
      read.add("loss");
    }
    switch (settings.text("kernel")) {
      case "polynomial" -> read.addAll(List.of("kernel", "degree", "dimensions"));
      case "rbf" -> read.addAll(List.of("kernel", "gamma", "dimensions", "seed"));
      default -> {}
    }
    if (!parameters.taskType.labelsChains()) {
      out.writeString(parameters.taskType.name());
    }
    if (parameters.taskType == TaskType.GRAPHS || parameters.taskType == TaskType.TAG_SETS) {
      read.addAll(
          List.of(
              "inference",
              "iterations",
              settings.text("inference").equals("gibbs") ? "seed" : "damping"));
    }
    for (String name : read) {
      out.writeString(name + "=" + settings.text(name));
    }
    TagPairs pairs = parameters.structure().pairs();
    for (int pair = 0; pair < pairs.count(); pair++) {
      out.writeInt(pairs.lesser()[pair]);
      out.writeInt(pairs.greater()[pair]);
    }
    if (parameters.induced.size() > 0) {
      out.writeLong(parameters.induced.fingerprint());
    }
  }
}
