package io.tagstream.model;

import io.tagstream.data.Hashing;
import io.tagstream.features.Extractor;
import io.tagstream.io.Binary;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A digest of all that a prediction reads, whatever its layout in memory. */
final class Checksum {
  private static final int BYTES = 16;

  private Checksum() {}

  static String of(Parameters parameters) {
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
    Extractor.Recipe recipe = parameters.settings.recipe();
    byte[] all =
        Binary.bytes(
            out -> {
              out.writeString(parameters.settings.algorithm().title());
              out.writeString(recipe.template());
              out.writeBoolean(parameters.purpose == Purpose.CLASSIFYING);
              out.writeBoolean(recipe.rich());
              out.writeBoolean(recipe.scaling());
              Binary.writeMap(out, recipe.lexicons());
              Binary.writeStrings(out, parameters.labels.names());
              Binary.writeStrings(
                  out, parameters.constraints().rules().stream().map(Enum::name).toList());
              out.writeFloat(parameters.calibration.factor());
              out.writeLong(parameters.scales.fingerprint());
              out.writeInt(parameters.table.size());
              out.writeLong(sums[0]);
              out.writeLong(sums[1]);
            });
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(all), 0, BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }
}
