package io.tagstream.eval;

import static io.tagstream.data.Samples.tagged;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Example;
import io.tagstream.io.Binary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;

class DriftDetectorTest {
  private static final Example TEN = tagged("a b c d e f g h i j", "x x x x x x x x x x");
  private final Random random = new Random(1);
  private DriftDetector drift = new DriftDetector();

  /** Gets each item right by chance, and stores the detector after every example. */
  private List<DriftDetector.Alarm> feed(int examples, double accuracy) throws IOException {
    List<DriftDetector.Alarm> alarms = new ArrayList<>();
    for (int i = 0; i < examples; i++) {
      List<String> predicted =
          IntStream.range(0, 10)
              .mapToObj(item -> random.nextDouble() < accuracy ? "x" : "y")
              .toList();
      alarms.add(drift.observe(TEN, predicted, null));
      drift =
          DriftDetector.read(DecoderFactory.get().binaryDecoder(Binary.bytes(drift::write), null));
    }
    alarms.removeIf(Objects::isNull);
    return alarms;
  }

  @Test
  void aRisingOrSteadyScoreRaisesNothing() throws IOException {
    for (int percent = 20; percent < 95; percent++) {
      assertThat(feed(20, percent / 100.0)).isEmpty();
    }
    assertThat(feed(30_000, 0.95)).isEmpty();
  }

  @Test
  void aFallRaisesOneEarlyAlarmWithBothScores() throws IOException {
    feed(1000, 0.95);
    List<DriftDetector.Alarm> alarms = feed(20, 0.6);

    assertThat(alarms).hasSize(1);
    assertThat(alarms.get(0).before()).isBetween(0.93, 0.97);
    assertThat(alarms.get(0).after()).isBetween(0.5, 0.85);
    assertThat(feed(2000, 0.6)).isEmpty();
  }

  @Test
  void aLabelShiftAlwaysRaisesAnAlarm() throws IOException {
    feed(200, 1);

    assertThat(drift.observe(TEN, List.of(), "why"))
        .isEqualTo(new DriftDetector.Alarm(1, 1, "why"));
  }
}
