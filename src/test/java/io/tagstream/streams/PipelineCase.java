package io.tagstream.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.io.Format;
import io.tagstream.model.training.Model;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a pipeline of its own. */
abstract class PipelineCase {
  static final String DEFAULT = "default";
  static final Wiring WIRING = Pipeline.wiring(Format.JSON, Map.of());

  @TempDir Path dir;
  Pipeline pipeline;

  @BeforeEach
  void open() {
    pipeline = new Pipeline(dir, WIRING);
  }

  @AfterEach
  void close() {
    pipeline.close();
  }

  void reopen(Format format, Map<String, String> settings) {
    pipeline.close();
    pipeline = new Pipeline(dir, Pipeline.wiring(format, settings));
  }

  void assertServes(String name, Model expected) {
    assertThat(pipeline.served(name))
        .extracting(ModelDescription::getExamples, ModelDescription::getChecksum)
        .containsExactly(expected.examples(), expected.summary().checksum());
  }
}
