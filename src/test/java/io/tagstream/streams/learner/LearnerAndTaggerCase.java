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
  public static final TopologyContext TOPOLOGY = LearnerAndTagger.topology(Format.JSON, Map.of());

  @TempDir public Path dir;
  public LearnerAndTagger apps;

  @BeforeEach
  void open() {
    apps = new LearnerAndTagger(dir, TOPOLOGY);
  }

  @AfterEach
  void close() {
    apps.close();
  }

  void reopen(Format format, Map<String, String> settings) {
    apps.close();
    apps = new LearnerAndTagger(dir, LearnerAndTagger.topology(format, settings));
  }

  public void assertServes(String name, Model expected) {
    assertThat(apps.served(name))
        .extracting(ModelDescription::getExamples, ModelDescription::getChecksum)
        .containsExactly(expected.examples(), expected.summary().checksum());
  }
}
