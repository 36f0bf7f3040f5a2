package io.tagstream.cli;

import static io.tagstream.streams.Samples.snips;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.service.broker.EmbeddedBroker;
import io.tagstream.service.config.Config;
import io.tagstream.streams.Samples;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The overview, the versions and the frame, on a tagger whose learner is another instance. */
class WatchingIT extends DashboardCase {
  private static final String TOKEN = "open-sesame";
  private static final List<String> GOOD = snips(0, 250);
  private static final List<String> BAD =
      snips(1000, 1100).stream()
          .map(line -> line.replaceAll("\"label\": ?\"[^\"]*\"", "\"label\":\"wrong\""))
          .toList();

  private static final List<String> WITHOUT_SPANS = Samples.emptied(snips(250, 350));

  private Path dir;
  private EmbeddedBroker broker;
  private Server learner;
  private URI learnerAddress;
  private Launched tagger;

  @Override
  URI start(Path given) throws Exception {
    dir = given;
    broker =
        closeAfterAll(
            new EmbeddedBroker(
                new Config()
                    .set("data-dir", dir.resolve("broker").toString())
                    .set("kafka-port", "0")));
    tagger =
        closeAfterAll(
            new Launched(
                dir,
                "",
                "run",
                "--role",
                "tagger",
                "--set",
                "partitions=1",
                "--http-port",
                "0",
                "--bootstrap-servers",
                broker.address()));
    startLearner();
    tagger.awaitReady();
    return tagger.dashboard();
  }

  /** It alone has a token. */
  private void startLearner() throws Exception {
    learner =
        startServer(
            dir,
            new Config()
                .set("role", "learner")
                .set("partitions", "1")
                .set("bootstrap-servers", broker.address())
                .set("http-token", TOKEN)
                .set("models.gated.gate", file(snips(3000, 3030)).toString()));
    learnerAddress = URI.create(learner.dashboard());
  }

  private Path file(List<String> lines) throws IOException {
    return Files.write(Files.createTempFile(dir, "examples", ".jsonl"), lines);
  }

  private Outcome command(Object... arguments) {
    return Outcome.tagstream(arguments, "--bootstrap-servers", broker.address());
  }

  /** Returns the version that is then served. */
  private long send(String model, List<String> examples) throws Exception {
    command("send", file(examples), "--model", model, "--wait").ok();
    return served(model);
  }

  private long served(String model) throws Exception {
    return command("model", "show", "--model", model, "--json").json().required("version").asLong();
  }

  /** As Prometheus has it from the learner, in the page's format. */
  private String runningScore(String model) throws Exception {
    String metrics =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(learnerAddress.resolve("metrics"))
                    .header("Authorization", "Bearer " + TOKEN)
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .body();
    String value =
        metrics
            .split(Pattern.quote("tagstream_running_score{model=\"" + model + "\"} "))[1]
            .lines()
            .findFirst()
            .orElseThrow();
    return percent(Double.parseDouble(value));
  }

  private String scoreOf(String model, long version) throws Exception {
    Outcome listed =
        command(
            "model", "versions", "--model", model, "--before", version + 1, "--last", 1, "--json");
    return percent(listed.json().at("/0/score").asDouble());
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  private void awaitTile(String id, String value) throws Exception {
    Await.until("tile " + id + " shows " + value, () -> browser.text(id + " b").equals(value));
  }

  @Test
  void oneRunningScoreFollowsTheServedModelThroughDriftRollbackAndImport() throws Exception {
    long good = send("drifting", GOOD);
    visit("#drifting");
    browser.awaitText("#score", "of version " + good);
    String score = runningScore("drifting");
    awaitTile("#score", score);
    String labels = browser.text("#labels table, #confusions table");
    assertThat(labels).contains("playlist");

    send("drifting", BAD);
    browser.awaitText("#labels", "wrong");
    browser.awaitText("#news", "The last good version is " + good + ".");
    assertThat(browser.text("#score b")).isNotEqualTo(score);
    browser.click("#news button", "Roll back to " + good);
    browser.confirm();
    browser.awaitText("#news", "rollback to " + good);
    awaitTile("#score", score);
    assertThat(runningScore("drifting")).isEqualTo(score);
    assertThat(browser.text("#labels table, #confusions table")).isEqualTo(labels);
    assertThat(browser.count("#news button")).isZero();
    browser.click("nav a", "Versions");
    browser.awaitText("#versions tbody tr:first-child", "served", score);

    Path other = dir.resolve("other.model");
    Outcome.tagstream("train", file(snips(0, 5)), "--out", other).ok();
    command("model", "import", other, "--model", "drifting").ok();
    browser.awaitText("#versions tbody tr:first-child", "import", "not scored");
    browser.click("nav a", "Overview");
    browser.awaitText("#score", "–", "not scored yet");
    browser.awaitText("#labels", "Not known");
    browser.awaitText("#unscored a[href='#drifting/label']", "Label");
  }

  @Test
  void lagAndVersionsAreTheChosenModelsAlone() throws Exception {
    long first = send("one", snips(0, 3));
    long idle = send("one", snips(3, 7));
    long waiting = send("two", snips(0, 2));
    command("model", "pause", "--model", "two").ok();
    command("send", file(snips(0, 250)), "--model", "two").ok();
    visit("#two");
    awaitTile("#lag", "250");
    browser.awaitText("#lags tbody tr", "In the journal", "two", "250");
    browser.click("#model option", "one");
    browser.awaitText("#lags tbody tr", "In the journal", "one");
    awaitTile("#lag", "0");
    browser.click("nav a", "Versions");
    browser.awaitText("#versions tbody tr:first-child", idle + " ", "served");

    tagger.whileFrozen(
        () -> {
          browser.click("#model option", "two");
          browser.awaitText("#versions", "Versions of two");
          assertThat(browser.count("#versions tr")).isZero();
          return null;
        });
    browser.click("#versions tbody tr:last-child button", "Roll back");
    browser.confirm();
    browser.awaitText("#rolled", "Version 1 is served again");

    assertThat(served("two")).isGreaterThan(waiting);
    assertThat(served("one")).isEqualTo(idle).isGreaterThan(first);
  }

  @Test
  void theGateGivesItsReasonAndItsVersionsCanBeDiscardedOnAPhone() throws Exception {
    send("gated", GOOD);
    // Versions are cut by the clock, so the gate may still serve one with the first few of these.
    long good = send("gated", WITHOUT_SPANS);
    String score = scoreOf("gated", good);
    send("gated", BAD);
    visit("#gated");
    browser.awaitText("#held", "version " + good + " is served", "below the best of");
    awaitTile("#score", score);
    Await.until("the metric shows the held version", () -> !runningScore("gated").equals(score));
    assertThat(browser.text("#labels")).contains("playlist").doesNotContain("wrong");
    assertThat(command("model", "versions", "--model", "gated").ok())
        .contains("held: its F1 on the trusted examples is");

    browser.onPhone(
        () -> {
          visit("#gated/versions");
          browser.awaitText("#versions tbody tr", "served", score, "Discard held versions");
          assertThat(browser.script("return document.documentElement.scrollWidth")).isEqualTo(375L);
          assertThat(
                  browser.script(
"""
return Math.max(...[...document.querySelectorAll('#versions [data-heading$=F1]')].map(cell => {
  const range = new Range();
  range.selectNodeContents(cell);
  return range.getClientRects().length;
}))"""))
              .as("lines of a score")
              .isEqualTo(1L);
        });
    browser.click("#versions button", "Discard held versions");
    browser.confirm();

    browser.awaitText("#versions tbody tr:first-child", "rollback to " + good, "served");
    browser.awaitNone("#held");
  }

  @Test
  void aModelThatIsNotThereIsNeverReplacedByAnother() throws Exception {
    send("scene", snips(0, 1));
    visit("#Scene");
    browser.awaitText("#missing", "No model named Scene");
    browser.click("#missing a", "scene");
    awaitTile("#learned", "1");

    command("model", "delete", "--model", "scene").ok();

    browser.awaitText("#missing", "No model named scene");
    assertThat(browser.count("#tiles")).isZero();
  }

  @Test
  void aStoppedServiceGetsANoticeThatStaysInViewAndClears() throws Exception {
    send("stopped", snips(0, 20));
    browser.onPhone(
        () -> {
          visit("#stopped");
          browser.awaitText("#lags", "In the journal");
          tagger.whileFrozen(
              () -> {
                browser.script("scrollTo(0, 600)");
                browser.awaitText("#notice", "The server did not answer.", "out of date");
                assertThat(
                        browser.script(
                            "return scrollY > 0 && document.getElementById('notice').getBoundingClientRect().top === 0"))
                    .isEqualTo(true);
                assertThat(browser.text("#status")).isEqualTo("Not live");
                return null;
              });
          browser.awaitNone("[role=alert]");
          assertThat(browser.text("#status")).isEqualTo("Live");
        });
  }

  @Test
  void aCurveOutlastsARestartAndNoFigureIsMadeUpMeanwhile() throws Exception {
    send("quiet", snips(0, 10));
    send("quiet", snips(10, 30));
    send("busy", snips(0, 100));
    visit("#quiet");
    browser.awaitText("#curve", "100%");
    String trace = "return document.querySelector('#curve .trace').getAttribute('d')";
    Object before = browser.script(trace);
    assertThat(before).asString().contains("L");

    learner.close();
    try {
      browser.awaitText("#no-scores", "learner");
      browser.awaitText("#lag", "–", "not known");
    } finally {
      startLearner();
    }
    browser.awaitNone("#no-scores");
    visit("#quiet");
    browser.awaitText("#curve", "100%");

    assertThat(browser.script(trace)).isEqualTo(before);
  }

  @Test
  void allDeadLettersAreCountedAndPagedWithoutTheirValues() throws Exception {
    send("refusing", snips(0, 1));
    command(
        "send",
        file(
            IntStream.range(0, 300)
                .mapToObj(
                    line ->
                        Samples.json(
                            "{'tokens':['secret'],'labels':%s}",
                            Samples.array(2 + line % 3, item -> "O")))
                .toList()),
        "--model",
        "refusing");
    command(
        "send",
        file(List.of(Samples.json("{'text':'a','spans':[{'text':'<img src=x>','label':'X'}]}"))),
        "--model",
        "other");
    visit("#refusing");
    browser.awaitText("#dead-letters", "301 in all", "This model (300)", "1 to 20 of 300");
    assertThat(browser.count("#causes tbody tr")).isOne();
    String firstPage = browser.text("#letters tbody tr");

    browser.click("#dead-letters button", "Earlier");
    browser.awaitText("#dead-letters", "21 to 40 of 300");
    assertThat(browser.text("#letters tbody tr").lines())
        .hasSize(20)
        .doesNotContainAnyElementsOf(firstPage.lines().toList());
    assertThat(browser.text("#dead-letters")).doesNotContain("secret", "other");

    browser.click("#dead-letters button", "All models (301)");
    browser.click("#causes tbody tr:nth-child(2) button", "List");
    browser.awaitText("#dead-letters", "1 to 1 of 1", "other", "<img src=x>");
  }

  @Test
  void aWrongTokenGetsAMessageAndTheFormAgain() throws Exception {
    send("locked", snips(0, 4));
    browser.visit(learnerAddress + "#locked");
    browser.type("#token", "wrong" + Keys.ENTER);
    browser.awaitText("#login", "The server refused that token.");
    browser.type("#token", "“" + TOKEN + "”" + Keys.ENTER);
    browser.awaitText("#login", "curly quotes");
    browser.driver().navigate().refresh();

    browser.type("#token", TOKEN + Keys.ENTER);

    awaitTile("#learned", "4");
    browser.awaitText("#request-rate", "–", "no tagger runs here");
  }
}
