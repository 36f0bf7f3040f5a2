package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static io.tagstream.model.Models.checksum;
import static io.tagstream.streams.Samples.SNIPS;
import static io.tagstream.streams.Samples.snips;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.MetricRecord;
import io.tagstream.streams.common.Protocol;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What only a whole process shows: signals, JVM options and exit statuses. Each has a 512 MB heap.
 */
@Timeout(600)
class ProcessIT extends CommandCase {
  /** Makes learning slower than sending, so that a backlog builds up. */
  private static final Object[] SLOW_LEARNER = {"--learner", "crf", "--set", "replay=4"};

  private static final Object[] NO_HTTP = {"--set", "http-port=off"};
  private static final int UNLEARNED_EXAMPLES = 2_000;

  private final List<Launched> processes = new ArrayList<>();

  /** When a process had been killed, and how many examples had been sent by then. */
  private record Kill(long time, long sent) {}

  @AfterEach
  void killAll() throws IOException {
    for (Launched process : processes) {
      process.close();
    }
  }

  private Launched launch(String javaOptions, Object... arguments) throws IOException {
    Launched process = new Launched(dir, javaOptions, arguments);
    processes.add(process);
    return process;
  }

  /** Starts a command that has an embedded broker, on a free port. */
  private Launched serve(Object... arguments) throws IOException {
    return launch("", arguments, "--kafka-port", 0, NO_HTTP);
  }

  private static List<MetricRecord> metrics(String servers) throws Exception {
    return TopicLog.values(servers, "tagstream.metrics").stream()
        .map(Protocol.METRICS::decode)
        .toList();
  }

  private static long scoredBy(long time, List<MetricRecord> metrics) {
    return metrics.stream()
        .filter(metric -> metric.getTimestamp() <= time)
        .mapToLong(MetricRecord::getWindow)
        .sum();
  }

  /** Sends the corpus as often as it takes for the learner to be under way and far behind. */
  private static void keepBusy(String servers, Path corpus, List<Path> sent) throws Exception {
    long before = scoredBy(Long.MAX_VALUE, metrics(servers));
    Await.until(
        "the learner is busy",
        () -> {
          long learned = scoredBy(Long.MAX_VALUE, metrics(servers));
          if ((long) sent.size() * SNIPS.size() - learned >= UNLEARNED_EXAMPLES) {
            return learned > before + 1;
          }
          tagstream("send", corpus, "--bootstrap-servers", servers).ok();
          sent.add(corpus);
          return false;
        });
  }

  @Test
  void threeKillsInTheMiddleOfLearningLoseNothingAndRepeatNothing() throws Exception {
    Path corpus = corpus(SNIPS);
    List<Path> sent = new ArrayList<>();
    List<Kill> kills = new ArrayList<>();
    while (kills.size() < 3) {
      try (Launched service = serve("run", SLOW_LEARNER)) {
        keepBusy(service.awaitReady(), corpus, sent);
      }
      kills.add(new Kill(System.currentTimeMillis(), (long) sent.size() * SNIPS.size()));
    }

    Launched service = serve("run", SLOW_LEARNER);
    String servers = service.awaitReady();
    Path ending = corpus(snips(0, 10));
    tagstream("send", ending, "--wait", "--bootstrap-servers", servers).ok();

    assertThat(tagstream("model", "show", "--json", "--bootstrap-servers", servers).checksum())
        .isEqualTo(checksum(train(sent.toArray(), ending, SLOW_LEARNER)));
    List<MetricRecord> metrics = metrics(servers);
    long covered = 0;
    for (MetricRecord metric : metrics) {
      covered += metric.getWindow();
      assertThat(metric.getExamples()).isEqualTo(covered);
    }
    assertThat(covered).isEqualTo((long) sent.size() * SNIPS.size() + 10);
    long before = 0;
    for (Kill kill : kills) {
      long learned = scoredBy(kill.time, metrics);
      assertThat(learned).as("examples learned at a kill").isStrictlyBetween(before, kill.sent);
      before = learned;
    }
    assertThat(processes.get(0).temporaryFiles()).isDirectoryNotContaining("glob:**rocksdb*");
    assertThat(service.terminate().status()).isZero();
  }

  /**
   * If the broker lost the leadership of a partition, Kafka would not write the markers of a
   * transaction that is just ending.
   */
  @Test
  void theEmbeddedBrokerKeepsItsPartitionsThroughARestartAPauseAndAStop() throws Exception {
    try (Launched killed = serve("run")) {
      killed.awaitReady();
    }
    Launched service =
        new Launched(dir, Map.of("TAGSTREAM_LOG", "info"), "", "run", "--kafka-port", 0, NO_HTTP);
    processes.add(service);
    String servers = service.awaitReady();

    service.freezeFor(3);
    tagstream("send", corpus(snips(0, 10)), "--wait", "--bootstrap-servers", servers).ok();

    assertThat(service.terminate().err().lines())
        .filteredOn(line -> line.matches(".*(Elected as the txn|Unloaded transaction).*"))
        .singleElement()
        .asString()
        .contains("Elected");
  }

  private void assertTrainsAsThisJvm(String javaOptions, String learner) throws Exception {
    Path corpus = corpus(snips(0, 1_000));
    Path model = dir.resolve("model");

    launch(javaOptions, "train", corpus, "--learner", learner, "--out", model).awaitEnd().ok();

    assertThat(checksum(model)).isEqualTo(checksum(train(corpus, "--learner", learner)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"crf", "subgradient"})
  void scalarArithmeticGivesTheSameModel(String learner) throws Exception {
    assertTrainsAsThisJvm("-Dtagstream.scalar=true", learner);
  }

  @ParameterizedTest
  @ValueSource(strings = {"crf", "subgradient"})
  @EnabledOnOs(architectures = {"amd64", "x86_64"})
  void narrowerVectorsGiveTheSameModel(String learner) throws Exception {
    assertTrainsAsThisJvm(Launched.AS_SHIPPED + "-XX:UseAVX=2", learner);
  }

  @Test
  void theLauncherUsesVectorsUnlessToldOtherwise() throws Exception {
    assertThat(launch(Launched.AS_SHIPPED, "--version").awaitEnd().ok()).contains("vector");
    assertThat(launch("-Dtagstream.scalar=true", "--version").awaitEnd().ok()).contains("scalar");
  }

  @Test
  void textSurvivesAnAsciiLocale() throws Exception {
    Path model = train(corpus(snips(0, 5)));
    Path text = write("input.txt", List.of("play Björk"));

    assertThat(
            launch("", "tag", text, "--input-format", "text", "--model-file", model)
                .awaitEnd()
                .ok())
        .contains("Björk");
  }

  @Test
  void aPortInUseGetsOneLine() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      launch("", "run", "--kafka-port", taken.getLocalPort())
          .awaitEnd()
          .assertFailsInOneLine("cannot listen on port " + taken.getLocalPort(), "--kafka-port");
    }
  }

  @Test
  void anUnreachableBrokerGetsOneLine() throws Exception {
    // Bound but not listening: the port is ours, and refuses every connection.
    try (Socket reserved = new Socket()) {
      reserved.bind(new InetSocketAddress("127.0.0.1", 0));
      String servers = "127.0.0.1:" + reserved.getLocalPort();

      for (Launched process :
          List.of(
              launch("", "run", "--bootstrap-servers", servers),
              launch("", "model", "list", "--bootstrap-servers", servers))) {
        process.awaitEnd().assertFailsInOneLine("no Kafka broker answers at " + servers);
      }
    }
  }

  @Test
  void aBrokerLocksItsDataDirectoryUntilItIsStopped() throws Exception {
    Launched broker = serve("broker");
    broker.awaitReady();

    serve("run").awaitEnd().assertFailsInOneLine("tagstream-data is in use", "--data-dir");

    assertThat(broker.terminate().status()).isZero();
  }
}
