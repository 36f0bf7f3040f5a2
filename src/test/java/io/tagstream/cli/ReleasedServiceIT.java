package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static io.tagstream.streams.Samples.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tagstream.Released;
import io.tagstream.service.config.Config;
import java.io.File;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Uses a running service as other programs do, and compares the names that it shows. To record a
 * later release, follow {@link Released}: use each new feature here, wait until the service is
 * idle, and write out {@code names}. Leave out the metrics of the JVM and of Kafka, which are not
 * ours to keep.
 */
@Timeout(600)
class ReleasedServiceIT extends CommandCase {
  private static final String RECORD = "service-names.txt";
  private static final String OSLO = json("{'tokens':['to','Oslo'],'labels':['O','B-city']}");

  private final HttpClient http = HttpClient.newHttpClient();
  private final Set<String> names = new TreeSet<>();
  private URI address;
  private String servers;

  @Test
  void everyReleasedTopicGroupStoreHeaderRouteAndMetricIsThere() throws Exception {
    Config config =
        new Config()
            .set("data-dir", dir.resolve("data").toString())
            .set("kafka-port", "0")
            .set("http-port", "0")
            .set("pipelines.NAME.source", "lines");
    try (Server server = new Server(config)) {
      server.start(new Terminal(OutputStream.nullOutputStream(), System.err, false));
      address = URI.create(server.dashboard());
      servers = server.service().servers();
      sendRecords();
      callRoutes();
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", servers))) {
        Await.until("every released name is seen", () -> seesAll(admin));
      } catch (AssertionError gaveUp) {
        Released.assertKept(RECORD, names.stream());
        throw gaveUp;
      }
    }
  }

  /** Enough for every header and every metric to appear. */
  private void sendRecords() throws Exception {
    tagstream("send", corpus(List.of(OSLO, "{broken")), "--wait", "--bootstrap-servers", servers);
    TopicLog.produce(servers, "lines", Stream.of("to Rome"));
    TopicLog.produceTombstone(servers, "tagstream.examples");
  }

  private void callRoutes() throws Exception {
    call("POST /v1/models/default/examples", OSLO);
    call("POST /v1/models/default/examples?wait", OSLO);
    call("POST /v1/models/default/tag", json("{'id':'1','text':'to Oslo'}"));
    call("POST /v1/models/unknown/tag", json("{'text':'to Oslo'}"));
    call("POST /v1/models/default/feedback", json("{'id':'1','accept':true}"));
    call("POST /v1/models/default/feedback", "{}");
    call("GET /v1/models", "");
    call("GET /health/live", "");
    call("GET /", "");
  }

  /** Notes the status of the response and the fields of its JSON, and returns its body. */
  private String call(String route, String body) throws Exception {
    String[] parts = route.split(" ");
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(address.resolve(parts[1]))
                .method(parts[0], HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    String outcome = "route " + route + ": " + response.statusCode();
    names.add(outcome);
    if (response.headers().firstValue("Content-Type").orElse("").contains("json")) {
      JsonNode json = new ObjectMapper().readTree(response.body());
      (json.isArray() ? json.path(0) : json)
          .fieldNames()
          .forEachRemaining(field -> names.add(outcome + " with " + field));
    }
    return response.body();
  }

  private boolean seesAll(Admin admin) throws Exception {
    call("GET /health/ready", "");
    noteMetrics();
    noteStores(dir.resolve("data").toFile());
    admin.listGroups().all().get().forEach(group -> names.add("group " + group.groupId()));
    for (String topic : admin.listTopics().names().get()) {
      names.add("topic " + topic);
      TopicLog.records(servers, topic).stream()
          .flatMap(record -> Stream.of(record.headers().toArray()))
          .forEach(header -> names.add("header " + header.key() + " on " + topic));
    }
    return Released.lost(RECORD, names.stream()).isEmpty();
  }

  /** Each metric's type, and the names of its labels. */
  private void noteMetrics() throws Exception {
    for (String line : call("GET /metrics", "").lines().toList()) {
      if (line.startsWith("# TYPE ")) {
        names.add(line.replace("# TYPE", "metric"));
      } else if (!line.startsWith("#")) {
        names.add("metric " + line.replaceAll("=\"[^\"]*\"| \\S+$", ""));
      }
    }
  }

  /** Kafka Streams keeps each store in {@code APPLICATION/TASK/rocksdb/STORE}. */
  private void noteStores(File directory) {
    File[] children = directory.listFiles(File::isDirectory);
    for (File child : children == null ? new File[0] : children) {
      if (directory.getName().equals("rocksdb")) {
        File task = directory.getParentFile();
        names.add(
            "store %s in task %s of %s"
                .formatted(child.getName(), task.getName(), task.getParentFile().getName()));
      } else {
        noteStores(child);
      }
    }
  }
}
