package io.tagstream.service.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.service.config.Config;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class StreamsSettingsTest {
  @Test
  void aTaggerHasAThreadForEachCoreThatHasAPartitionUnlessItIsTold() throws IOException {
    assertThat(StreamsSettings.taggerThreads(new Config(), 8, 32)).isEqualTo(8);
    assertThat(StreamsSettings.taggerThreads(new Config(), 8, 4)).isEqualTo(4);
    assertThat(StreamsSettings.taggerThreads(new Config(), 8, 0)).isEqualTo(1);
    Config given = new Config().set("threads", "1");
    assertThat(StreamsSettings.taggerThreads(given, 8, 4)).isEqualTo(1);
    assertThat(StreamsSettings.taggerThreads(given.set("tagger-threads", "3"), 8, 4)).isEqualTo(3);
  }
}
