package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.service.broker.EmbeddedBroker;
import io.tagstream.service.config.Config;
import io.tagstream.streams.Samples;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.internals.KafkaThread;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A process that cannot go on must end, with status 1. */
@Timeout(400)
class FatalErrorIT extends CommandCase {
  /** A server that loses a thread of the kind that Kafka's clients do their networking on. */
  static final class LosesAThread {
    public static void main(String[] arguments) throws InterruptedException {
      ProcessExit.closeAtExit(() -> {});
      KafkaThread.daemon(
              "network",
              () -> {
                Thread.UncaughtExceptionHandler own =
                    Thread.currentThread().getUncaughtExceptionHandler();
                while (own.getClass().getName().contains("KafkaThread")) {
                  own = Thread.currentThread().getUncaughtExceptionHandler();
                  Thread.yield();
                }
                throw new OutOfMemoryError("on purpose");
              })
          .start();
      Thread.currentThread().join();
    }
  }

  /** A server whose heap stays full to the last byte. */
  static final class FillsTheHeap {
    private static Object[] held;

    public static void main(String[] arguments) {
      ProcessExit.closeAtExit(() -> {});
      while (true) {
        held = new Object[] {held};
      }
    }
  }

  @Test
  void theDeathOfAKafkaThreadEndsTheProcess() throws Exception {
    assertThat(outputAtExit(LosesAThread.class))
        .contains("thread network died of java.lang.OutOfMemoryError");
  }

  @Test
  void aHeapWithNoRoomForAMessageIsStillNamed() throws Exception {
    assertThat(outputAtExit(FillsTheHeap.class)).contains("out of memory; raise the heap");
  }

  private String outputAtExit(Class<?> server) throws Exception {
    Path output = dir.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx16m",
                "-cp",
                "target/test-classes" + File.pathSeparator + "target/tagstream.jar",
                server.getName())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      Await.until("it ends", () -> !process.isAlive());
    } finally {
      process.destroyForcibly();
    }

    assertThat(process.exitValue()).isEqualTo(1);
    return Files.readString(output);
  }

  @Test
  void aModelThatOutgrowsTheHeapEndsTheProcess() throws Exception {
    try (EmbeddedBroker broker =
            new EmbeddedBroker(
                new Config().set("data-dir", dir.toString()).set("kafka-port", "0"));
        Launched learner =
            new Launched(
                dir,
                "-Xmx64m",
                "run",
                "--role",
                "learner",
                "--set",
                "partitions=1",
                "--bootstrap-servers",
                broker.address())) {
      learner.awaitReady();
      tagstream("send", corpus(Samples.noise(1_000)), "--bootstrap-servers", broker.address()).ok();

      Outcome outcome = learner.awaitEnd();

      assertThat(outcome.status()).isEqualTo(1);
      assertThat(outcome.err()).containsAnyOf("OutOfMemoryError", "out of memory");
    }
  }
}
