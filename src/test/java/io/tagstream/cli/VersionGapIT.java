package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.avro.internal.VersionKind;
import io.tagstream.avro.internal.WeightsPart;
import io.tagstream.service.broker.EmbeddedBroker;
import io.tagstream.service.config.Config;
import io.tagstream.service.runtime.Service;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Protocol;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A pipeline whose tagger misses a version. */
@Timeout(300)
class VersionGapIT extends CommandCase {
  private EmbeddedBroker broker;
  private Service tagger;
  private int lines;

  @BeforeEach
  void start() throws IOException {
    broker =
        new EmbeddedBroker(new Config().set("data-dir", dir.toString()).set("kafka-port", "0"));
    sendLine();
    tagger = new Service(config("tagger").set("pipelines.p.source", "lines"));
    tagger.start();
  }

  @AfterEach
  void stop() throws IOException {
    tagger.close();
    broker.close();
  }

  private Config config(String role) throws IOException {
    return new Config()
        .set("role", role)
        .set("partitions", "1")
        .set("bootstrap-servers", broker.address())
        .set("data-dir", dir.resolve(role).toString());
  }

  private void sendLine() {
    TopicLog.produce(broker.address(), "lines", Stream.of("line " + lines++));
  }

  private void teach(Service learner) throws Exception {
    learner.start();
    tagstream(
            "send", corpus(Samples.snips(0, 5)), "--wait", "--bootstrap-servers", broker.address())
        .ok();
    awaitEveryLine();
  }

  private void awaitEveryLine() throws Exception {
    Await.until(
        "every line is tagged",
        () -> TopicLog.values(broker.address(), "tagstream.p").size() >= lines);
    assertThat(TopicLog.values(broker.address(), "tagstream.dead-letters")).isEmpty();
  }

  private long servedVersion() {
    return tagger.models().list().stream().mapToLong(ModelDescription::getVersion).sum();
  }

  private void skipAVersion() throws Exception {
    WeightsPart changes =
        new WeightsPart(servedVersion() + 2, VersionKind.CHANGES, 0, true, ByteBuffer.allocate(0));
    try (KafkaProducer<String, byte[]> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.address()),
            new StringSerializer(),
            new ByteArraySerializer())) {
      producer
          .send(
              new ProducerRecord<>(
                  "tagstream.weights",
                  "default/00000000000000ff",
                  Protocol.WEIGHTS.encode(changes)))
          .get();
    }
  }

  private static List<Thread> waitingThreads() {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> Arrays.toString(thread.getValue()).contains("awaitAvailable"))
        .map(Map.Entry::getKey)
        .toList();
  }

  @Test
  void anIdleLearnerIsAskedForABase() throws Exception {
    try (Service learner = new Service(config("learner"))) {
      teach(learner);
      long before = servedVersion();

      skipAVersion();

      Await.until("a later version is served", () -> servedVersion() > before);
      sendLine();
      awaitEveryLine();
    }
  }

  @Test
  void withoutALearnerThePipelineReplacesItsThreadAndLosesNoRecord() throws Exception {
    try (Service learner = new Service(config("learner"))) {
      teach(learner);
    }
    // Enough waiting lines that one is being processed when the gap comes.
    int waitingLines = 100_000;
    TopicLog.produce(
        broker.address(),
        "lines",
        IntStream.range(0, waitingLines).mapToObj(line -> "play ".repeat(5) + line));
    lines += waitingLines;
    skipAVersion();
    Await.until("a record waits", () -> !waitingThreads().isEmpty());
    Thread waiting = waitingThreads().get(0);
    Await.until("its thread is replaced", () -> !waiting.isAlive());
    assertThat(tagger.isLive()).isTrue();

    try (Service learner = new Service(config("learner"))) {
      learner.start();
      awaitEveryLine();
    }
  }
}
