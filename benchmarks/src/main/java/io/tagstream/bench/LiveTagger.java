package io.tagstream.bench;

import io.tagstream.data.Example;
import io.tagstream.model.serving.ModelVersion;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.serving.Replica;
import io.tagstream.model.training.Model;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A learner, and the replica that a tagger would build from its versions. */
final class LiveTagger {
  private static final int EXAMPLES_PER_VERSION = 100;

  private final Model model;
  private final Replica replica;

  /** The first half of the examples reach the replica in a base, and the others as changes. */
  LiveTagger(Model model, List<Example> examples) throws IOException {
    this.model = model;
    int half = examples.size() / 2;
    examples.subList(0, half).forEach(model::learn);
    replica = new Replica(version(model, true), 1);
    for (int start = half; start < examples.size(); start += EXAMPLES_PER_VERSION) {
      examples
          .subList(start, Math.min(examples.size(), start + EXAMPLES_PER_VERSION))
          .forEach(model::learn);
      publish();
    }
  }

  static InputStream version(Model model, boolean base) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    model.publish(out, base);
    return new ByteArrayInputStream(out.toByteArray());
  }

  /** Moves the replica to a new version, which has nothing in its cache. */
  void publish() throws IOException {
    replica.apply(version(model, false));
  }

  Replica replica() {
    return replica;
  }

  /** Valid until the next version. */
  Predictor predictor() {
    try (ModelVersion version = replica.snapshot()) {
      return version.predictor();
    }
  }
}
