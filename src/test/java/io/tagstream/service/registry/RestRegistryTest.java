package io.tagstream.service.registry;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.data.Refusal;
import io.tagstream.service.cluster.Cluster;
import io.tagstream.streams.Samples;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class RestRegistryTest {
  private static final Schema TEXT = Schema.create(Schema.Type.STRING);
  private StandInRegistry server;

  @BeforeEach
  void start() throws IOException {
    server = new StandInRegistry();
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private RestRegistry client(String... properties) {
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                "schema.registry.url",
                server.url() + "/",
                "basic.auth.user.info",
                StandInRegistry.USER_INFO));
    all.putAll(
        Stream.of(properties)
            .map(given -> given.split("=", 2))
            .collect(toMap(pair -> pair[0], pair -> pair[1])));
    return RestRegistry.of(all);
  }

  @Test
  void eachSchemaIsFetchedOnce() {
    RestRegistry registry = client();
    for (int round = 0; round < 3; round++) {
      assertThat(registry.schema(registry.id("lines", TEXT))).isEqualTo(TEXT);
    }
    assertThat(server.calls()).isEqualTo(2);
  }

  @Test
  void whatIsRegisteredIsTheSchemaFile() throws IOException {
    RestRegistry registry = client();
    assertThat(registry.schema(registry.id("out", PredictionRecord.getClassSchema())))
        .hasToString(new Schema.Parser().parse(new File("schemas/prediction.avsc")).toString());
  }

  @Test
  void referencesAreFollowed() {

    server.register(
        "inner", Map.of("schema", Samples.json("{'type':'fixed','name':'Inner','size':4}")));
    int id =
        server.register(
            "outer",
            Map.of(
                "schema",
                    Samples.json(
                        "{'type':'record','name':'Outer','fields':[{'name':'in','type':'Inner'}]}"),
                "references", List.of(Map.of("name", "Inner", "subject", "inner", "version", 1))));

    assertThat(client().schema(id).getField("in").schema().getFixedSize()).isEqualTo(4);
  }

  @Test
  void aPermanentErrorIsARefusal() {
    RestRegistry registry = client();
    registry.id("lines", TEXT);

    assertThat(registry.schema(server.register("j", Map.of("schemaType", "JSON", "schema", "{}"))))
        .isNull();
    assertThatThrownBy(() -> registry.schema(99))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("Schema not found");
    assertThatThrownBy(
            () ->
                registry.schema(
                    server.register("p", Map.of("schemaType", "PROTOBUF", "schema", ""))))
        .hasMessageContaining("PROTOBUF");
    assertThatThrownBy(() -> registry.register("lines", Schema.create(Schema.Type.INT)))
        .hasMessageContainingAll("lines-value", "incompatible");
  }

  @Test
  void autoRegistrationCanBeTurnedOff() {
    RestRegistry registry = client("auto.register.schemas=false");
    assertThatThrownBy(() -> registry.register("lines", TEXT)).hasMessageContaining("lines-value");
    CompletableFuture<Integer> waiting =
        CompletableFuture.supplyAsync(() -> registry.id("lines", TEXT));
    while (server.calls() < 2) {
      Cluster.backOff();
    }

    int id = client().id("lines", TEXT);

    assertThat(waiting.join()).isEqualTo(id);
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 401, 404, 503})
  void anyOtherErrorIsRetried(int status) {
    int id = client().id("lines", TEXT);
    server.fail(status);
    CompletableFuture<Schema> schema = CompletableFuture.supplyAsync(() -> client().schema(id));
    while (server.calls() < 3 && !schema.isDone()) {
      Cluster.backOff();
    }
    assertThat(schema).isNotDone();

    server.fail(0);

    assertThat(schema.join()).isEqualTo(TEXT);
  }

  @Test
  void itFailsOverToTheNextAddress() throws IOException {
    // Bound but not listening: the port is ours, and refuses every connection.
    try (Socket down = new Socket()) {
      down.bind(new InetSocketAddress("127.0.0.1", 0));
      assertThat(
              client(
                      "schema.registry.url=http://127.0.0.1:"
                          + down.getLocalPort()
                          + ", "
                          + server.url())
                  .id("lines", TEXT))
          .isEqualTo(1);
    }
  }

  @Test
  void credentialsMayBeInTheAddressOrAToken() {
    String url = server.url().replace("//", "//" + StandInRegistry.USER_INFO + "@");
    RestRegistry byAddress = RestRegistry.of(Map.of("schema.registry.url", url));
    assertThat(byAddress.id("lines", TEXT)).isEqualTo(1);

    server.authorization = "Bearer t0ken";

    assertThat(client("bearer.auth.token=t0ken").id("lines", TEXT)).isEqualTo(1);
    assertThatThrownBy(byAddress::checkAccess)
        .hasMessageContaining("refuses the credentials")
        .hasMessageNotContaining("s3cret");
  }
}
