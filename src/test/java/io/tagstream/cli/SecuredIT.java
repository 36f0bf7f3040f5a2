package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.service.broker.SecuredKafka;
import io.tagstream.service.registry.StandInRegistry;
import io.tagstream.streams.Samples;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A whole process on a cluster with TLS, SCRAM, the least rights, and a schema registry. */
@Timeout(600)
class SecuredIT extends CommandCase {
  private static final String LOG =
      "{\"type\":\"record\",\"name\":\"Log\",\"fields\":[{\"name\":\"message\",\"type\":\"string\"}]}";
  private static final String LINE = "Accepted password for backup from 10.4.26.184 port 26980";
  private static final String TOKEN = "http-s3cret";

  private SecuredKafka kafka;
  private StandInRegistry registry;
  private Path properties;
  private Path config;

  @BeforeEach
  void start() throws Exception {
    kafka = new SecuredKafka(dir);
    registry = new StandInRegistry();
    List<String> lines =
        new ArrayList<>(
            List.of(
                "schema.registry.url=" + registry.url(),
                "basic.auth.user.info=" + StandInRegistry.USER_INFO));
    kafka
        .clientProperties()
        .forEach((name, value) -> lines.add(name + "=" + value.replace("\\", "\\\\")));
    properties = write("client.properties", lines);
    config =
        write(
            "shop.yaml",
            List.of(
                "partitions: 1",
                "format: registry",
                "kafka: {schema.registry.url: '" + registry.url() + "'}",
                "pipelines:",
                "  scrub: {source: app.logs, sink: app.logs.masked, writes: masked, fields: {text: message}}",
                "  labels: {source: app.labels, writes: examples}"));
  }

  @AfterEach
  void stop() throws IOException {
    registry.close();
    kafka.close();
  }

  private Outcome asUser(Object... arguments) {
    return tagstream(arguments, "--command-config", properties);
  }

  @Test
  void itWorksWithTheAclsThatTheManualListsAndPrintsNoSecret() throws Exception {
    kafka.createTopics("app.logs", "app.labels");
    kafka.grant(Files.readString(Path.of("docs/guides/security.md")));
    asUser("model", "list", "--set", "kafka.sasl.jaas.config=" + SecuredKafka.login("wrong"))
        .assertFailsInOneLine("cannot log in");
    asUser("model", "list", "--set", "kafka.ssl.truststore.password=wrong")
        .assertFailsInOneLine("Kafka properties cannot be used");
    asUser("topics", "--create", "--config", config)
        .assertFailsInOneLine("may not create it", "topics --create");
    tagstream("topics", "--create", "--config", config, "--bootstrap-servers", kafka.openAddress())
        .ok();
    assertThat(asUser("topics", "--config", config).ok())
        .contains("app.logs.masked")
        .doesNotContain("missing");

    Map<String, String> variables =
        new HashMap<>(
            Map.of(
                "TAGSTREAM_LOG",
                "debug",
                "KAFKA_TOPIC_NAME",
                "theirs",
                "TAGSTREAM_HTTP_TOKEN",
                TOKEN,
                "KAFKA_BASIC_AUTH_USER_INFO",
                StandInRegistry.USER_INFO));
    kafka
        .clientProperties()
        .forEach(
            (name, value) ->
                variables.put("KAFKA_" + name.toUpperCase(Locale.ROOT).replace('.', '_'), value));
    try (Launched service = new Launched(dir, variables, "", "run", "--config", config)) {
      service.awaitReady();
      HttpRequest scrape =
          HttpRequest.newBuilder(service.dashboard().resolve("metrics"))
              .header("Authorization", "Bearer " + TOKEN)
              .build();
      assertThat(
              HttpClient.newHttpClient()
                  .send(scrape, HttpResponse.BodyHandlers.discarding())
                  .statusCode())
          .isEqualTo(200);
      maskThroughAnOutage();
      assertThat(asUser("send", corpus(Samples.snips(0, 5)), "--model", "other", "--wait").ok())
          .contains("5 learned");
      assertThat(asUser("tag", "--text", LINE).ok()).contains("B-USER");
      PythonClient.check(dir, kafka.openAddress(), registry.url(), LINE);

      Outcome outcome = service.terminate();
      assertThat(outcome.status()).isZero();
      assertThat(outcome.out() + outcome.err())
          .contains("SCRAM-SHA-256")
          .doesNotContain(
              SecuredKafka.PASSWORD,
              SecuredKafka.STORE_PASSWORD,
              StandInRegistry.USER_INFO,
              TOKEN,
              "AuthorizationException",
              "_AUTHORIZATION_FAILED");
    }
    assertThat(TopicLog.values(kafka.openAddress(), "tagstream.dead-letters")).isEmpty();
  }

  private void maskThroughAnOutage() throws Exception {
    TopicLog.produce(
        kafka.openAddress(),
        "app.labels",
        Files.readAllLines(Path.of("topology/logs.jsonl")).stream());
    Await.until(
        "the feed is learned",
        () -> asUser("model", "list", "--json").ok().contains("\"examples\":20"));
    int id = registry.register("app.logs-value", Map.of("schema", LOG));
    int calls = registry.calls();
    registry.fail(503);
    // The framing bytes and a short string's length are all below 128, so UTF-8 encodes them
    // unchanged.
    TopicLog.produce(
        kafka.openAddress(),
        "app.logs",
        Stream.of("\0\0\0\0" + (char) id + (char) (2 * LINE.length()) + LINE));
    Await.until("it has asked again", () -> registry.calls() > calls + 1);
    assertThat(TopicLog.values(kafka.openAddress(), "app.logs.masked")).isEmpty();

    registry.fail(0);

    Await.until(
        "the line is masked",
        () -> !TopicLog.values(kafka.openAddress(), "app.logs.masked").isEmpty());
    assertThat(TopicLog.texts(kafka.openAddress(), "app.logs.masked"))
        .singleElement()
        .asString()
        .endsWith("Accepted password for [USER] from [HOST] port [PORT]");
  }
}
