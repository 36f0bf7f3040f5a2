package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.streams.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The gate and the commands on versions, in a whole process. */
@Timeout(600)
class VersionsIT extends CommandCase {
  private String servers;

  private Outcome model(Object... arguments) {
    return tagstream("model", arguments, "--model", "logs", "--bootstrap-servers", servers);
  }

  private Outcome send(Path file) {
    return tagstream("send", file, "--wait", "--model", "logs", "--bootstrap-servers", servers);
  }

  @Test
  void theWalkThroughGoesAsTheManualSaysAndTheOtherCommandsWork() throws Exception {
    WalkThrough manual = new WalkThrough("docs/guides/versions.md");
    try (Launched service =
        new Launched(dir, "", "run", "--config", manual.config(), "--kafka-port", 0)) {
      servers = service.awaitReady();
      assertThat(manual.follow(servers, dir)).isEqualTo(3);
      assertThat(model("versions").ok()).contains("first example", ", held", "rollback to");

      replaceAWordListLargerThanAnyRecord();
      Path bare = dir.resolve("bare.model");
      model("export", "--without-reservoir", "--out", bare).ok();
      assertThat(new String(Files.readAllBytes(bare), UTF_8)).doesNotContain("password");
      assertThat(checksum(bare)).isEqualTo(model("show", "--json").checksum());

      Path poison =
          corpus(
              Collections.nCopies(
                  100,
                  Samples.json(
                      "{'text':'Invalid user git from 10.1.2.3 port 5100','spans':[],'weight':100}")));
      assertThat(send(poison).ok()).contains("0 refused", "held by the gate");
      JsonNode held = model("show", "--json").json();
      assertThat(held.get("learnedVersion").asLong()).isGreaterThan(held.get("version").asLong());

      model("delete").ok();
      model("show").assertFailsInOneLine("there is no model");
      model("rollback", "--to", 1).assertFailsInOneLine("there is no model");
      send(Path.of("topology/logs.jsonl")).ok();
      assertThat(model("versions", "--json").json().get(0).get("version").asLong())
          .isGreaterThan(held.get("learnedVersion").asLong());
    }
  }

  private void replaceAWordListLargerThanAnyRecord() throws IOException {
    JsonNode before = model("show", "--json").json();
    Path names =
        write(
            "names.txt",
            IntStream.range(0, 20_000).mapToObj(i -> "name" + "x".repeat(500) + i).toList());

    model("lexicon", "--name", "users", names).ok();

    JsonNode after = model("show", "--json").json();
    assertThat(after.get("settings").get("lexicons.users").asText()).isEqualTo("20000 lines");
    assertThat(after.get("features")).isEqualTo(before.get("features"));
    assertThat(after.get("checksum")).isNotEqualTo(before.get("checksum"));
  }
}
