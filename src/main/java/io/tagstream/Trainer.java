package io.tagstream;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.data.Refusal;
import io.tagstream.io.AtomicFile;
import io.tagstream.io.Predictions;
import io.tagstream.model.VectorTables;
import io.tagstream.model.serving.Replica;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.ExampleRecords;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ModelFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Learns in process, to the same bits as the service and {@code train}. It is for one thread at a
 * time. A bad example or setting throws {@link IllegalArgumentException}, and changes nothing.
 */
public final class Trainer {
  private final Model model;

  private Trainer(Model model) {
    this.model = model;
  }

  /** A new model with the default settings. */
  public static Trainer create() {
    return create(Map.of());
  }

  /**
   * A new model with settings of the YAML file, such as {@code learner}. One that names a file
   * there, such as {@code template}, takes the file's text here. Only {@code vectors} takes a path,
   * as its file is large.
   */
  public static Trainer create(Map<String, String> settings) {
    try {
      String vectors = settings.get("vectors");
      if (vectors == null || !ModelSettings.isVectorFile(vectors)) {
        return new Trainer(new Model(ModelSettings.of(settings)));
      }
      VectorTables.Named table = VectorTables.load(vectors);
      Map<String, String> named = new HashMap<>(settings);
      named.put("vectors", table.name());
      Trainer trainer = new Trainer(new Model(ModelSettings.of(named)));
      Reference.reachabilityFence(table);
      return trainer;
    } catch (Refusal refusal) {
      throw new IllegalArgumentException(refusal.reason());
    }
  }

  /**
   * Goes on from a model file.
   *
   * @throws IOException if it cannot be read, is damaged, or comes from a later release
   */
  public static Trainer load(Path file) throws IOException {
    return new Trainer(read(file));
  }

  static Model read(Path file) throws IOException {
    try {
      return ModelFile.load(file);
    } catch (Refusal refusal) {
      throw new IOException(refusal.reason());
    }
  }

  /** Learns tokens with a label each; a null label is unknown. */
  public void learn(List<String> tokens, List<String> labels) {
    ExampleRecord example = new ExampleRecord();
    example.setTokens(tokens);
    example.setLabels(labels);
    learn(example);
  }

  /** Learns word vectors from a text that has no labels. */
  public void learnUnlabelled(String text) {
    ExampleRecord record = new ExampleRecord();
    record.setText(text);
    record.setUnlabelled(true);
    learn(record);
  }

  /** Learns any example. Its {@code model} is ignored. */
  public void learn(ExampleRecord example) {
    try {
      ExampleRecords.apply(example, model, model::learn);
    } catch (Refusal refusal) {
      throw new IllegalArgumentException(refusal.reason());
    }
  }

  /** A tagger with a copy of the weights as they stand, which later learning does not change. */
  public SequenceTagger tagger() {
    try {
      ByteArrayOutputStream weights = new ByteArrayOutputStream();
      model.publish(weights, true);
      model.stopTrackingChanges();
      Replica copy = new Replica(new ByteArrayInputStream(weights.toByteArray()), 0);
      return new SequenceTagger(
          record -> Predictions.answer(record, request -> copy.predict(request).value()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The checksum that {@code model show} gives. */
  public String checksum() {
    return model.summary().checksum();
  }

  /** Writes the whole learner atomically, for {@link #load} or {@code model import}. */
  public void save(Path file) throws IOException {
    try {
      AtomicFile.write(file, out -> ModelFile.write(model, out));
    } catch (Refusal refusal) {
      throw new IOException(refusal.reason());
    }
  }
}
