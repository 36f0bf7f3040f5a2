package io.tagstream.bench;

import io.tagstream.data.Example;
import io.tagstream.eval.DriftDetector;
import io.tagstream.io.Binary;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ModelFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.io.DecoderFactory;

/** Feeds a model as the service does, with a drift detector, and can go back to a saved state. */
final class Feed {
  private Model model = new Model(ModelSettings.of(Map.of()));
  private DriftDetector drift = new DriftDetector();
  private byte[] savedModel = new byte[0];
  private byte[] savedDrift = new byte[0];

  public static void main(String[] args) throws Exception {
    Feed feed = new Feed();
    Worker.serve(
        Map.of(
            "start", unused -> feed.start(),
            "save", unused -> feed.save(),
            "restore", given -> feed.restore(given.get("overruling").asText()),
            "learn", given -> feed.learn(new Examples(given.get("file").asText())),
            "labels", given -> feed.labels(new Examples(given.get("file").asText()))));
  }

  private long start() {
    model = new Model(ModelSettings.of(Map.of()));
    drift = new DriftDetector();
    return model.examples();
  }

  private long save() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ModelFile.write(model, bytes);
    savedModel = bytes.toByteArray();
    savedDrift = Binary.bytes(drift::write);
    return model.examples();
  }

  private long restore(String overruling) throws IOException {
    model =
        ModelFile.read(new ByteArrayInputStream(savedModel))
            .withSettings(Map.of("overruling", overruling));
    drift = DriftDetector.read(DecoderFactory.get().binaryDecoder(savedDrift, null));
    return model.examples();
  }

  /** The count of examples learned at each alarm. */
  private List<Long> learn(Examples examples) {
    List<Long> alarms = new ArrayList<>();
    for (Example example : examples.fresh()) {
      List<String> predicted = model.predictAndLearn(example);
      if (drift.observe(example, predicted, model.labelShift()) != null) {
        alarms.add(model.examples());
      }
    }
    return alarms;
  }

  private List<List<String>> labels(Examples examples) {
    return examples.freshInputs().stream().map(model.predictor()::labels).toList();
  }
}
