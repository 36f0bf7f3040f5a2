package io.tagstream.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeskTest {
  /** Or a batch of records would hold its transaction open for as long as a large model has parts. */
  @Test
  void whatAWorkerLeavesWaitsForTheTickHoweverManyRecordsCome(@TempDir Path dir) {
    Executor elsewhere = work -> CompletableFuture.runAsync(work, job -> new Thread(job).start()).join();
    try (Application learner = new Application(Topologies.learner(PipelineCase.WIRING, model -> null, elsewhere), dir)) {
      Samples.snips(0, 10).forEach(example -> learner.pipe(Topic.EXAMPLES, Pipeline.record(example)));
      assertThat(learner.written(Topic.WEIGHTS)).isEmpty();

      learner.advance(LearnerProcessor.PUBLISH_EVERY);

      assertThat(learner.written(Topic.WEIGHTS)).isNotEmpty();
    }
  }
}
