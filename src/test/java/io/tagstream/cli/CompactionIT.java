package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.internal.Version;
import io.tagstream.io.Predictions;
import io.tagstream.service.broker.EmbeddedBroker;
import io.tagstream.service.client.Connection;
import io.tagstream.service.client.ModelAdminClient;
import io.tagstream.service.config.Config;
import io.tagstream.service.runtime.Service;
import io.tagstream.streams.Samples;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A learner and late taggers on a broker that compacts all the time. */
@Timeout(400)
class CompactionIT extends CommandCase {
  private static final String WEIGHTS = "tagstream.weights";
  private static final String CHANGELOG = "tagstream.learner-models-changelog";
  private static final String MEMORY = "memory=1";
  private static final int ROUNDS = 20;
  private static final Map<String, String> EAGER =
      Map.of(
          "segment.bytes",
          "1048576",
          "segment.ms",
          "100",
          "min.compaction.lag.ms",
          "0",
          "delete.retention.ms",
          "2000",
          "min.cleanable.dirty.ratio",
          "0.01",
          "file.delete.delay.ms",
          "0");

  private EmbeddedBroker broker;
  private Service learner;
  private KafkaProducer<String, String> producer;

  @BeforeEach
  void start() throws Exception {
    broker =
        new EmbeddedBroker(new Config().set("data-dir", dir.toString()).set("kafka-port", "0"));
    learner = start("learner", "learner");
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.address()),
            new StringSerializer(),
            new StringSerializer());
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
      admin
          .incrementalAlterConfigs(
              Map.of(
                  new ConfigResource(ConfigResource.Type.BROKER, ""),
                      changes(Map.of("log.cleaner.backoff.ms", "100")),
                  new ConfigResource(ConfigResource.Type.TOPIC, WEIGHTS), changes(EAGER),
                  new ConfigResource(ConfigResource.Type.TOPIC, CHANGELOG), changes(EAGER)))
          .all()
          .get();
    }
  }

  @AfterEach
  void stop() throws IOException {
    producer.close();
    learner.close();
    broker.close();
  }

  private static Collection<AlterConfigOp> changes(Map<String, String> settings) {
    return settings.entrySet().stream()
        .map(
            setting ->
                new AlterConfigOp(
                    new ConfigEntry(setting.getKey(), setting.getValue()),
                    AlterConfigOp.OpType.SET))
        .toList();
  }

  private Service start(String role, String dataDir) throws IOException {
    Service service =
        new Service(
            new Config()
                .set("bootstrap-servers", broker.address())
                .set("role", role)
                .set("partitions", "1")
                .set("data-dir", dir.resolve(dataDir).toString())
                .set("history-megabytes", "1")
                .set("memory", "1")
                .set("replay", "0"));
    service.start();
    return service;
  }

  private Outcome on(Object... arguments) {
    return tagstream(arguments, "--bootstrap-servers", broker.address());
  }

  /** The latest version, once the learner has processed all that was sent. */
  private long latestVersion(long examples) throws Exception {
    try (Connection connection = new Connection(new Config(), broker.address());
        ModelAdminClient admin = new ModelAdminClient(connection)) {
      AtomicReference<Version> latest = new AtomicReference<>();
      Await.until(
          "all is learned",
          () -> {
            latest.set(admin.versions("default", Long.MAX_VALUE, 1).get(0));
            return latest.get().getExamples() == examples;
          });
      return latest.get().getVersion();
    }
  }

  /** The reply of a tagger to a request that was waiting for it to start. */
  private PredictionRecord firstReply(String dataDir) throws Exception {
    int before = TopicLog.values(broker.address(), "tagstream.predictions").size();
    producer.send(new ProducerRecord<>("tagstream.requests", "{\"text\":\"who is there\"}")).get();
    Service tagger = start("tagger", dataDir);
    try (tagger) {
      Await.until(
          "it answers",
          () -> TopicLog.values(broker.address(), "tagstream.predictions").size() > before);
    }
    return Predictions.CODEC.decode(
        TopicLog.values(broker.address(), "tagstream.predictions").get(before));
  }

  private long megabytesOnDisk(String topic) {
    return Arrays.stream(dir.resolve("broker/" + topic + "-0").toFile().listFiles())
            .filter(file -> file.getName().endsWith(".log"))
            .mapToLong(File::length)
            .sum()
        >> 20;
  }

  @Test
  void topicsStayBoundedAndLateTaggersGetTheRightModel() throws Exception {
    Path corpus = corpus(Samples.noise(10));
    Path model = train(corpus, "--set", MEMORY, "--set", "replay=0");
    Path large = train(corpus(Samples.noise(8)), "--set", "replay=0");
    long written = 0;
    try (Connection connection = new Connection(new Config(), broker.address());
        ModelAdminClient admin = new ModelAdminClient(connection)) {
      Service tagger = start("tagger", "warm");
      try (tagger) {
        for (int round = 0; round < ROUNDS; round++) {
          admin.importModel(large, "default");
          written += Files.size(large);
        }
        admin.importModel(model, "default");
      }
    }
    assertThat(written >> 20).as("megabytes of snapshots").isGreaterThan(25);

    List<Path> sent = new ArrayList<>(List.of(corpus));
    for (String dataDir : List.of("cold", "warm", "cold")) {
      on("send", corpus).ok();
      sent.add(corpus);
      long version = latestVersion(10L * sent.size());
      // More bases and tombstones follow while the tagger loads.
      on("send", corpus, corpus, corpus).ok();
      sent.addAll(List.of(corpus, corpus, corpus));
      PredictionRecord reply = firstReply(dataDir);
      assertThat(reply.getStatus()).as(reply.getError()).isEqualTo(Predictions.OK);
      assertThat(reply.getVersion()).isGreaterThanOrEqualTo(version);
    }

    // Only a write rolls a segment, and only rolled segments are compacted.
    Await.until(
        "both topics are compacted",
        () -> {
          on("send", corpus(Samples.noise(1)), "--model", "ticker").ok();
          return megabytesOnDisk(WEIGHTS) < 6 && megabytesOnDisk(CHANGELOG) < 10;
        });
    producer.send(new ProducerRecord<>(WEIGHTS, "default/00000000ffffffff", "junk")).get();
    producer.send(new ProducerRecord<>("tagstream.commands", "default", "junk")).get();
    Service tagger = start("tagger", "last");
    try (tagger) {
      assertThat(on("model", "show", "--json").checksum())
          .isEqualTo(checksum(train(sent.toArray(), "--set", MEMORY, "--set", "replay=0")));
    }
    Await.until(
        "the junk is reported",
        () -> !TopicLog.values(broker.address(), "tagstream.dead-letters").isEmpty());
    assertThat(TopicLog.values(broker.address(), "tagstream.dead-letters"))
        .containsExactly("junk".getBytes(UTF_8));
  }
}
