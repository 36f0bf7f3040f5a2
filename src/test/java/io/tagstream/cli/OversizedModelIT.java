package io.tagstream.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.streams.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** No model and no command may keep a process down, however little heap it has. */
@Timeout(400)
class OversizedModelIT extends BrokerCase {
  private static final String SMALL_HEAP = "-Xmx112m";
  private static final List<String> LARGE = Samples.noise(1_500);

  private void assertLearnsAndServes() throws IOException {
    Path examples = corpus(Samples.snips(0, 20));
    command("send", examples, "--model", "small", "--wait").ok();
    assertThat(command("model", "show", "--model", "small", "--json").checksum())
        .isEqualTo(checksum(train(examples)));
  }

  @Test
  void anImportThatExhaustsTheHeapIsRefused() throws Exception {
    Path large = train(corpus(LARGE));
    try (Launched service = launch(SMALL_HEAP)) {
      Outcome refused = command("model", "import", large, "--model", "small");

      assertThat(refused.err()).contains("ran out of memory");
      assertLearnsAndServes();
      assertThat(service.terminate().status()).isZero();
    }
  }

  @Test
  void aStoredModelThatNoLongerFitsCanBeDeletedAndStopsNoOther() throws Exception {
    try (Launched service = launch("-Xmx1g")) {
      command("model", "import", train(corpus(LARGE), "--set", "memory=400")).ok();
      service.terminate();
    }

    try (Launched service = launch(SMALL_HEAP)) {
      assertLearnsAndServes();
      assertThat(command("send", corpus(Samples.snips(0, 1)), "--wait").err())
          .contains("is suspended");
      command("model", "delete").ok();
      command("send", corpus(Samples.snips(0, 1)), "--wait").ok();

      Outcome outcome = service.terminate();
      assertThat(outcome.status()).isZero();
      assertThat(outcome.err()).contains("Model default does not fit in this tagger's heap");
    }
  }
}
