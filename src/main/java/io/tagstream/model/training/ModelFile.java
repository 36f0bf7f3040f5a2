package io.tagstream.model.training;

import io.tagstream.data.Refusal;
import io.tagstream.data.WriteScope;
import io.tagstream.io.Envelope;
import io.tagstream.learning.online.FeatureInduction;
import io.tagstream.model.VectorTables;
import io.tagstream.vectors.ContextCounts;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The whole learner as bytes: the format of model files, exports and snapshots. */
public final class ModelFile {
  private static final Envelope FORMAT = new Envelope("model file", "tagstream model\n", 1);

  private ModelFile() {}

  public static void write(Model model, OutputStream stream) throws IOException {
    write(model, model.reservoir(), true, stream);
  }

  /** The same with only the name of a user's table of vectors, which the caller keeps apart. */
  public static void writeSnapshot(Model model, OutputStream stream) throws IOException {
    write(model, model.reservoir(), false, stream);
  }

  /** The same without the examples and ids kept for replay, which starts afresh when it is read. */
  public static void writeWithoutReservoir(Model model, OutputStream stream) throws IOException {
    write(model, new Reservoir(0), true, stream);
  }

  private static void write(
      Model model, Reservoir reservoir, boolean withOwnVectors, OutputStream stream)
      throws IOException {
    FORMAT.write(
        stream,
        out -> {
          model.parameters().header().write(out, withOwnVectors);
          model.parameters().write(out, WriteScope.LEARNER);
          reservoir.write(out);
          model.shiftDetector().write(out);
          model.induction().write(out);
          if (model.parameters().learned.words() > 0) {
            model.counts().write(out);
          }
        });
  }

  public static Model read(InputStream stream) throws IOException {
    return read(stream, VectorTables.Source.NONE);
  }

  /** The same for a snapshot too. */
  public static Model read(InputStream stream, VectorTables.Source tables) throws IOException {
    return FORMAT.read(
        stream,
        in -> {
          Parameters parameters = Parameters.read(in, tables);
          return new Model(
              parameters,
              Reservoir.read(in, (int) parameters.settings().integer("reservoir")),
              LabelShiftDetector.read(in),
              FeatureInduction.read(in, parameters.settings().induction()),
              parameters.learned.words() > 0
                  ? ContextCounts.read(in, VectorLearner.MAX_COUNT_BYTES)
                  : new ContextCounts());
        });
  }

  public static Model load(Path file) throws IOException {
    try (InputStream in = open(file)) {
      return read(in);
    } catch (Refusal refusal) {
      throw refusal.at(file.toString());
    }
  }

  /** Checks a file's every byte without building the model. */
  public static void verify(Path file) throws IOException {
    try (InputStream in = open(file)) {
      FORMAT.verify(in);
    } catch (Refusal refusal) {
      throw refusal.at(file.toString());
    }
  }

  private static InputStream open(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new Refusal("a directory, not a model file");
    }
    return new BufferedInputStream(Files.newInputStream(file));
  }
}
