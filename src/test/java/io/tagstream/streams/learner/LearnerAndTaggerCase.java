package io.tagstream.streams.learner;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.io.Format;
import io.tagstream.model.training.Model;
import io.tagstream.streams.common.TopologyContext;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a pipeline of its own. */
public abstract class LearnerAndTaggerCase {
  public static final String DEFAULT = "default";
  public static final TopologyContext WIRING = LearnerAndTagger.wiring(Format.JSON, Map.of());

  @TempDir public Path dir;
  public LearnerAndTagger pipeline;

  @BeforeEach
  void open() {
    pipeline = new LearnerAndTagger(dir, WIRING);
  }

  @AfterEach
  void close() {
    pipeline.close();
  }

  void reopen(Format format, Map<String, String> settings) {
    pipeline.close();
    pipeline = new LearnerAndTagger(dir, LearnerAndTagger.wiring(format, settings));
  }

  public void assertServes(String name, Model expected) {
    assertThat(pipeline.served(name))
        .extracting(ModelDescription::getExamples, ModelDescription::getChecksum)
        .containsExactly(expected.examples(), expected.summary().checksum());
  }
}
