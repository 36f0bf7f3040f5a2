package io.tagstream.streams.pipeline;

import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.io.Format;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.service.config.Config;
import io.tagstream.streams.Application;
import io.tagstream.streams.MemoryRegistry;
import io.tagstream.streams.common.Observer;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.learner.LearnerAndTagger;
import io.tagstream.streams.learner.LearnerAndTaggerCase;
import io.tagstream.streams.tagger.ModelUnavailableException;
import io.tagstream.streams.tagger.ServedModels;
import io.tagstream.streams.tagger.ServedModelsFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A pipeline over a taught model. Topics of tagstream's own stand for its source and its sinks. */
abstract class PipelineCase extends LearnerAndTaggerCase {
  static final String LINE = "😀 login by alice from 10.0.0.1";
  static final String MASKED = "😀 login by [USER] from [HOST]";
  static final Topic SOURCE = Topic.REQUESTS;
  static final Topic SINK = Topic.PREDICTIONS;
  static final Topic DOUBTFUL = Topic.TAGGED_EVENTS;

  final MemoryRegistry registry = new MemoryRegistry();
  final Map<String, String> environment = new HashMap<>();
  Application application;
  Pipeline pipeline;
  ValidationGate gate;
  Format format = Format.JSON;
  int sinkBytes = 10_000;

  @BeforeEach
  void teach() {
    apps.learn(
        Collections.nCopies(
            3,
            json(
                "{'text':'%s','spans':[{'text':'alice','label':'USER'},{'text':'10.0.0.1','label':'HOST'}]}",
                LINE)));
  }

  @AfterEach
  void stop() {
    if (application != null) {
      application.close();
    }
  }

  /** Serves a model that has nothing but these rules, so that a test knows every span. */
  void serveRules(String name, String... rules) throws IOException {
    Model model = new Model(ModelSettings.of(Map.of("rules", "- " + String.join("\n- ", rules))));
    ServedModelsFixture.serve(apps.models(), name, ServedModels.of(name, model).get(name));
  }

  /** Takes the pipeline's settings in YAML, without its source and sink. */
  void start(String settings) throws IOException {
    stop();
    String sink = settings.contains("writes: examples") ? "" : "sink: " + SINK.title() + ", ";
    Config config =
        new Config()
            .load(
                Files.writeString(
                    dir.resolve("my.yaml"),
                    "pipelines: {mine: {source: " + SOURCE.title() + ", " + sink + settings + "}}"))
            .set("topics.examples", Topic.EXAMPLES.title());
    pipeline =
        new Pipeline(
            config.pipelines().specs(config).get(0), apps.models(), gate, environment::get);
    application =
        new Application(
            PipelineTopology.of(
                pipeline,
                sinkBytes,
                LearnerAndTagger.topology(format, Map.of()).with(registry, Observer.NONE)),
            dir.resolve("own"));
  }

  TestRecord<byte[], byte[]> pass(TestRecord<byte[], byte[]> record) {
    int before = application.written(SINK).size();
    application.pipe(SOURCE, record);
    assertThat(application.written(Topic.DEAD_LETTERS))
        .map(letter -> Protocol.header(letter.headers(), Protocol.CAUSE_HEADER))
        .isEmpty();
    assertThat(application.written(SINK)).hasSize(before + 1);
    return last(application.written(SINK));
  }

  byte[] pass(byte[] value) {
    return pass(new TestRecord<>(null, value)).value();
  }

  /** Takes JSON with single quotes. */
  String pass(String value) {
    return passExactly(json(value));
  }

  String passExactly(String value) {
    return new String(pass(value.getBytes(UTF_8)), UTF_8);
  }

  void assertRefused(byte[] value, String cause) {
    application.pipe(SOURCE, new TestRecord<>(null, value));

    TestRecord<byte[], byte[]> letter = last(application.written(Topic.DEAD_LETTERS));
    assertThat(letter.value()).isEqualTo(value);
    assertThat(Protocol.header(letter.headers(), Protocol.CAUSE_HEADER))
        .contains("pipeline mine", cause);
    assertThat(List.of(SINK, Topic.EXAMPLES, Topic.REVIEW)).flatMap(application::written).isEmpty();
  }

  void assertRefused(String value, String cause) {
    assertRefused(json(value).getBytes(UTF_8), cause);
  }

  /** A record must stay unread, and go nowhere. This ends the application. */
  void assertWaits(WaitReason.Cause cause, String text) {
    assertThat(pipeline.checkModel())
        .returns(cause, WaitReason::cause)
        .extracting(WaitReason::text)
        .asString()
        .contains(text);
    int before = application.written(SINK).size();
    apps.models().stopWaiting();

    assertThatThrownBy(() -> application.pipe(SOURCE, LearnerAndTagger.record(LINE)))
        .hasRootCauseInstanceOf(ModelUnavailableException.class);
    assertThat(application.written(Topic.DEAD_LETTERS)).isEmpty();
    assertThat(application.written(SINK)).hasSize(before);
  }
}
