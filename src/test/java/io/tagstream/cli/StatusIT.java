package io.tagstream.cli;

import static io.tagstream.streams.Samples.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.service.client.Connection;
import io.tagstream.service.client.ModelAdminClient;
import io.tagstream.service.config.Config;
import io.tagstream.service.runtime.Service;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A bad week of one deployment, as {@code status}, the log and the metrics tell it. */
@Timeout(600)
class StatusIT extends BrokerCase {
  private static final String OSLO = json("{'tokens':['to','Oslo'],'labels':['O','B-city']}");

  /** The topic of each application. The pipeline {@code idle} mostly waits for its model. */
  private static final Map<String, String> INPUTS =
      Map.of(
          "learner",
          "tagstream.examples",
          "tagger",
          "tagstream.requests",
          "feedback",
          "tagstream.feedback",
          "events",
          "tagstream.events",
          "pipeline.p",
          "lines",
          "pipeline.idle",
          "unread");

  private Admin admin;
  private Path yaml;

  @BeforeEach
  void prepare() throws Exception {
    admin = Admin.create(Map.of("bootstrap.servers", broker.address()));
    admin
        .createTopics(
            Stream.of("lines", "unread").map(name -> new NewTopic(name, 1, (short) 1)).toList())
        .all()
        .get();
    yaml =
        write(
            "service.yaml",
            List.of(
                "partitions: 1",
                "pipelines: {p: {source: lines}, idle: {source: unread, model: absent}}"));
  }

  @AfterEach
  void closeAdmin() {
    admin.close();
  }

  private JsonNode status() {
    Outcome outcome = command("status", "--json", "--config", yaml);
    JsonNode status = outcome.jsonLines().get(0);
    assertThat(outcome.status()).isEqualTo(status.get("problems").isEmpty() ? 0 : 1);
    return status;
  }

  private String problems() {
    return String.join("\n", status().get("problems").findValuesAsText("message"));
  }

  private void removeAll(String topic) throws Exception {
    admin
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(-1)))
        .all()
        .get();
  }

  private void produce(String topic, int count) {
    TopicLog.produce(broker.address(), topic, Collections.nCopies(count, OSLO).stream());
  }

  private static String loss(String count, String application) {
    return "Retention removed "
        + count
        + " records of topic "
        + INPUTS.get(application)
        + ", partition 0, that application "
        + application
        + " ";
  }

  private void awaitLosses(String count) throws Exception {
    Await.until(
        "every input has lost " + count,
        () -> {
          String problems = problems();
          return INPUTS.keySet().stream()
              .allMatch(name -> Pattern.compile(loss(count, name)).matcher(problems).find());
        });
  }

  @Test
  void itSaysWhatRunsWhatLagsAndWhatIsWrong() throws Exception {
    assertThat(problems()).contains("tagstream.replies does not exist", "Is --prefix right?");
    runHealthily();
    loseRecordsWhileStopped();
    try (Launched service =
        new Launched(
            dir,
            "",
            "run",
            "--config",
            yaml,
            "--http-port",
            "0",
            "--data-dir",
            dir.resolve("one"),
            "--bootstrap-servers",
            broker.address())) {
      service.awaitReady();
      awaitLosses("7");
      try (InputStream in = service.dashboard().resolve("/metrics").toURL().openStream()) {
        String metrics = new String(in.readAllBytes(), UTF_8);
        // The events application has lost the feedback too.
        assertThat(metrics).contains("tagstream_problems 7.0");
        INPUTS.forEach(
            (name, topic) ->
                assertThat(metrics)
                    .contains(
                        "tagstream_removed_records_total{application=\"%s\",input=\"%s\",partition=\"0\"} 7.0"
                            .formatted(name, topic)));
      }
      loseRecordsWhileRunning(service);
      String log = service.terminate().err();
      INPUTS
          .keySet()
          .forEach(
              name ->
                  assertThat(log)
                      .contains("WARN " + loss("7", name))
                      .containsPattern("WARN " + loss("10[01]", name)));
    }
    refuseToStart();
  }

  private void runHealthily() throws Exception {
    Config config = instance("one", "all").load(yaml);
    try (Service service = new Service(config)) {
      service.start();
      command("send", corpus(List.of(OSLO)), "--wait").ok();
      assertThat(problems()).contains("Pipeline idle waits", "there is no model absent");
      command("send", corpus(List.of(OSLO)), "--model", "absent", "--wait").ok();
      command("model", "pause").ok();
      produce("tagstream.examples", 3);
      Await.until(
          "all runs",
          () -> {
            Outcome now = command("status", "--json");
            JsonNode status = now.jsonLines().get(0);
            return now.status() == 0
                && status.at("/models/0/backlog").asInt() == 3
                && status.at("/models/0/served").equals(status.at("/models/0/published"))
                && Set.copyOf(status.findValuesAsText("state")).equals(Set.of("running"));
          });
      assertThat(command("status").ok().replaceAll(" +", " "))
          .contains(
              ProcessHandle.current().pid() + "@",
              " all running ",
              "\nlearner running 1 ",
              "\npipeline.p running 1 0",
              "\np running default lines tagstream.p")
          .containsPattern("MODEL SERVED HELD PUBLISHED BACKLOG PAUSED\ndefault (\\d+) 0 \\1 3 yes")
          .endsWith("Nothing is wrong.\n");
      try (ModelAdminClient models = new ModelAdminClient(service.connection())) {
        models.delete(List.of("absent"));
      }
      // The deletion goes on through the feedback topic. Left unread, it would count as lost.
      Await.until("every input is read", () -> isAllRead(service.connection(), config));
    }
  }

  private static boolean isAllRead(Connection connection, Config config) {
    return INPUTS.entrySet().stream()
        .allMatch(
            input ->
                connection
                        .cluster()
                        .consumerLag(config.applicationId(input.getKey()), input.getValue())
                    == 0);
  }

  private void loseRecordsWhileStopped() throws Exception {
    for (String topic : INPUTS.values()) {
      produce(topic, 7);
      removeAll(topic);
    }
    produce("tagstream.requests", 2);
    Await.until(
        "the groups are empty",
        () -> Set.copyOf(status().findValuesAsText("state")).equals(Set.of("stopped")));
    assertThat(status().at("/applications/2"))
        .hasToString(json("{'name':'tagger','state':'stopped','instances':0,'lag':2}"));
    assertThat(problems())
        .contains(
            "No learner is running",
            "No tagger is running",
            "Pipeline p is stopped",
            loss("7", "learner") + "had not read",
            loss("7", "tagger") + "may not have read",
            loss("7", "feedback"),
            loss("7", "events"));
  }

  /** A fetch that is under way may still bring the first record. */
  private void loseRecordsWhileRunning(Launched service) throws Exception {
    Await.until("the requests are read", () -> status().at("/applications/2/lag").asInt() == 0);
    service.whileFrozen(
        () -> {
          INPUTS.values().forEach(topic -> produce(topic, 1));
          for (String topic : INPUTS.values()) {
            produce(topic, 100);
            removeAll(topic);
            produce(topic, 1);
          }
          return null;
        });
    awaitLosses("10[78]");
  }

  /** The reason is found behind later replies. */
  private void refuseToStart() throws Exception {
    admin.createPartitions(Map.of("tagstream.weights", NewPartitions.increaseTo(2))).all().get();
    Await.until(
        "the broker knows",
        () ->
            admin
                    .describeTopics(List.of("tagstream.weights"))
                    .allTopicNames()
                    .get()
                    .get("tagstream.weights")
                    .partitions()
                    .size()
                == 2);
    try (Service service = new Service(instance("one", "all"))) {
      assertThatThrownBy(service::start).hasMessageContaining("must have one partition");
    }
    produce("tagstream.replies", 100);
    Outcome outcome = command("status");
    assertThat(outcome.out())
        .containsPattern(
            "\\(role all\\) failed at .*: topic tagstream.weights must have one partition");
    outcome.assertFailsInOneLine(" problems");
  }
}
