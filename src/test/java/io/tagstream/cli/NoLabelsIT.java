package io.tagstream.cli;

import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.Samples.snips;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A model with rules, a user's vectors and traffic, in processes that have no file but what the
 * topics bring.
 */
@Timeout(400)
class NoLabelsIT extends BrokerCase {

  private String servedChecksum() {
    return command("model", "show", "--json").checksum();
  }

  @Test
  void itLearnsAsOfflineThroughAKillAndThenFromItsTraffic() throws Exception {
    Path rules = write("rules.yaml", List.of("- {label: EMAIL, builtin: email}"));
    Path vectors = write("own.vec", List.of("play 1 0", "the 0 1", "in -1 0.5"));
    List<String> settings = List.of("--set", "rules=" + rules, "--set", "vectors=" + vectors);
    Path text = corpus(snips(0, 300));
    Path first = corpus(snips(0, 10));
    Path second = corpus(snips(10, 20));
    Launched killed = launch("");
    try (killed) {
      command("model", "create", settings.toArray()).ok();
      assertThat(command("tag", "--text", "to a@b.example").json().at("/spans/0/foundBy").asText())
          .isEqualTo("rule");
      assertThat(command("send", first, "--unlabelled", text, "--wait").ok())
          .contains("300 unlabelled, 10 learned, 0 refused");
    }
    try (Launched service = launch("")) {
      command("send", second, "--wait").ok();
      command("tag", text).ok();
      String offline = checksum(train(first, second, "--unlabelled", text, settings.toArray()));
      assertThat(servedChecksum()).isEqualTo(offline);

      command("model", "configure", "--set", "traffic=learn").ok();
      assertThat(servedChecksum()).isEqualTo(offline);
      command("tag", text).ok();
      Await.until("the traffic has changed the model", () -> !servedChecksum().equals(offline));

      Path misnamed = corpus(List.of(json("{'model':'a b','text':'one'}"), json("{'text':'two'}")));
      assertThat(command("send", "--unlabelled", misnamed).toString())
          .contains("bad model name", "1 unlabelled");
      assertThat(service.terminate().status()).isZero();
    }
  }
}
