package io.tagstream.streams.teacher;

import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.learner.LearnerAndTagger.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.PredictedSpan;
import io.tagstream.avro.internal.TeacherState;
import io.tagstream.data.ModelName;
import io.tagstream.io.Codec;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.model.serving.ModelVersion;
import io.tagstream.service.config.Config;
import io.tagstream.streams.Application;
import io.tagstream.streams.common.Commands;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.learner.LearnerAndTaggerCase;
import io.tagstream.streams.pipeline.Pipeline;
import io.tagstream.streams.pipeline.PipelineTopology;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A teacher and a pipeline without a broker. The language model calls each capitalised word a city.
 */
class TeacherTest extends LearnerAndTaggerCase {
  private static final String SOURCE = "trips";
  private static final String SINK = "tagstream.mine";

  private final List<JsonNode> calls = new ArrayList<>();
  private Function<String, CompletableFuture<CallResult>> replying = TeacherTest::cities;
  private Teacher teacher;
  private Application teaching;
  private Application piping;
  private int examplesPassed;
  private int heldPassed;

  private static CompletableFuture<CallResult> cities(String text) {
    String spans =
        Arrays.stream(text.split(" "))
            .filter(word -> Character.isUpperCase(word.charAt(0)))
            .map(city -> json("{'text':'%s','label':'CITY'}", city))
            .collect(Collectors.joining(","));
    return result(CallResult.Outcome.ANSWERED, "{\"spans\":[" + spans + "]}", 0);
  }

  private static CompletableFuture<CallResult> result(
      CallResult.Outcome outcome, String text, int retryAfter) {
    return CompletableFuture.completedFuture(
        new CallResult(outcome, text, "", Duration.ofSeconds(retryAfter), 0, 0));
  }

  private Config config(String teacherSettings, String pipelineSettings) throws IOException {
    return new Config()
        .load(
            Files.writeString(
                dir.resolve("my.yaml"),
                "teachers: {llm: {url: 'http://teacher.invalid', llm: small, labels: {CITY: a town}, %s}}\npipelines: {mine: {source: trips, %s}}"
                    .formatted(teacherSettings, pipelineSettings)));
  }

  private void start(String teacherSettings, String pipelineSettings) throws IOException {
    Config config = config(teacherSettings, pipelineSettings);
    Pipeline pipeline =
        new Pipeline(config.pipelines().specs(config).get(0), apps.models(), null, name -> null);
    teacher =
        new Teacher(
            config.teachers().spec("llm", config),
            body -> {
              calls.add(body);
              return replying.apply(StandInServer.lastMessage(body));
            },
            apps.models(),
            List.of(pipeline),
            Map.of("mine", 10_000),
            Set.of("llm"),
            true);
    teaching = new Application(TeacherTopology.of(teacher, TOPOLOGY), dir.resolve("teacher"));
    piping =
        new Application(PipelineTopology.of(pipeline, 10_000, TOPOLOGY), dir.resolve("pipeline"));
  }

  private void crash() throws IOException {
    List<KeyValue<byte[], byte[]>> stored =
        teaching.store(TeacherStore.NAME).entrySet().stream()
            .map(entry -> KeyValue.pair(entry.getKey().getBytes(UTF_8), entry.getValue()))
            .toList();
    teaching.close();
    teaching =
        new Application(
            TeacherTopology.of(teacher, TOPOLOGY),
            Application.withStore(
                Files.createTempDirectory(dir, "state"),
                Application.TASK,
                TeacherStore.NAME,
                stored));
    examplesPassed = 0;
  }

  @AfterEach
  void stop() {
    if (teaching != null) {
      teaching.close();
      piping.close();
    }
    try (ModelVersion served = apps.models().snapshot(ModelName.DEFAULT)) {
      assertThat(served == null ? 1 : served.users().get())
          .as("users of the served version, with this one")
          .isOne();
    }
  }

  private void request(String... texts) {
    Arrays.stream(texts)
        .forEach(text -> teaching.pipe(Topic.REQUESTS, record(json("{'text':'%s'}", text))));
  }

  private void pipe(String text) {
    piping.pipe(SOURCE, record(text));
    List<TestRecord<byte[], byte[]>> held = piping.written(teacher.spec().topic());
    held.subList(heldPassed, held.size())
        .forEach(record -> teaching.pipe(teacher.spec().topic(), record));
    heldPassed = held.size();
  }

  /** Rounds of the teacher, after each of which the model learns its examples. */
  private void run(int rounds, Duration each) {
    for (int round = 0; round < rounds; round++) {
      teaching.advance(each);
      List<String> examples =
          teaching.written(Topic.EXAMPLES).stream()
              .map(example -> new String(example.value(), UTF_8))
              .toList();
      if (examples.size() > examplesPassed) {
        apps.learn(examples.subList(examplesPassed, examples.size()));
      }
      examplesPassed = examples.size();
    }
  }

  private void run() {
    run(12, Duration.ofSeconds(2));
  }

  private List<String> asked() {
    return calls.stream().map(StandInServer::lastMessage).toList();
  }

  private void teachAWrongModel() {
    apps.learn(List.of(json("{'text':'fly to Rome','spans':[{'text':'fly','label':'CITY'}]}")));
  }

  private static String spans(TestRecord<byte[], byte[]> record) {
    return Predictions.CODEC.decode(record.value()).getSpans().stream()
        .map(PredictedSpan::getText)
        .collect(Collectors.joining(" "));
  }

  @Test
  void itStartsFromNothingAndPaysOnceForEachText() throws IOException {
    start("audit: 0", "review: false");
    request("fly to Oslo", "fly to Oslo");
    teaching.pipe(SOURCE, record("a train to Bern"));
    teaching.pipe(Topic.REQUESTS, record(json("{'model':'other','text':'not to Riga'}")));
    teaching.pipe(Topic.REQUESTS, record("not a record"));
    run();
    crash();
    request("fly to Oslo");
    run();
    assertThat(asked()).containsExactlyInAnyOrder("fly to Oslo", "a train to Bern");
    assertThat(apps.served(DEFAULT).getExamples()).isEqualTo(2);
    assertThat(apps.ask(json("{'text':'fly to Oslo'}")).getLabels())
        .containsExactly("O", "O", "B-CITY");
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 1"})
  void whatTheModelIsSureOfIsAskedOnlyAsAnAudit(double audit, int expected) throws IOException {
    apps.learn(
        Collections.nCopies(
            60, json("{'text':'fly to Rome','spans':[{'text':'Rome','label':'CITY'}]}")));
    start("audit: " + audit, "review: false");
    request("fly to Rome");
    run();
    assertThat(calls).hasSize(expected);
  }

  @Test
  void theBudgetSurvivesACrashAndGoesToTheLeastAlike() throws IOException {
    start("audit: 0, calls-per-hour: 2", "review: false");
    request("gate 1 for Oslo", "gate 2 for Oslo", "gate 3 for Oslo", "a train to Bern");
    run();
    assertThat(asked()).hasSize(2).contains("a train to Bern");
    crash();
    run();
    assertThat(calls).hasSize(2);
    teaching.advance(Duration.ofMinutes(62));
    run();
    assertThat(asked()).hasSize(4).doesNotHaveDuplicates();
  }

  @Test
  void aCrashRepeatsOnlyTheCallsInFlight() throws IOException {
    start("audit: 0, concurrency: 2", "review: false");
    replying = text -> new CompletableFuture<>();
    request("to Oslo", "to Bern", "to Riga");
    run();
    assertThat(calls).hasSize(2);
    crash();
    replying = TeacherTest::cities;
    run();
    assertThat(calls).hasSize(5);
    assertThat(apps.served(DEFAULT).getExamples()).isEqualTo(3);
  }

  @Test
  void itWaitsAsLongAsTheServerAsks() throws IOException {
    start("audit: 0", "review: false");
    replying = text -> result(CallResult.Outcome.RATE_LIMITED, "", 40);
    request("to Oslo");
    run();
    assertThat(calls).hasSize(1);
    replying = TeacherTest::cities;
    run(20, Duration.ofSeconds(2));
    assertThat(apps.served(DEFAULT).getExamples()).isOne();
  }

  @Test
  void aPersonsLabelTakesTheTeachersBackAndJoinsThePrompt() throws IOException {
    start("audit: 0", "review: false");
    request("call Paris Hilton");
    run();
    teaching.pipe(
        Topic.EXAMPLES, record(json("{'text':'call Paris Hilton','spans':[],'correction':true}")));
    teaching.pipe(Topic.EXAMPLES, record(json("{'text':'meet Sydney','spans':[]}")));
    request("call Paris Hilton", "meet Sydney", "to Oslo");
    run();
    assertThat(asked()).containsExactly("call Paris Hilton", "to Oslo");
    List<ExampleRecord> sent =
        teaching.written(Topic.EXAMPLES).stream()
            .map(example -> Records.EXAMPLES.decode(example.value()))
            .filter(example -> example.getId() != null)
            .toList();
    assertThat(sent.get(1))
        .returns(true, ExampleRecord::getForget)
        .returns(sent.get(0).getId(), ExampleRecord::getId);
    assertThat(calls.get(1).findValuesAsText("content"))
        .containsSequence("call Paris Hilton", json("{'spans':[]}"), "to Oslo");
  }

  @Test
  void anUnsureRecordTakesTheTeachersAnswer() throws IOException {
    teachAWrongModel();
    start("audit: 0", "doubtful: {ask: llm}");
    pipe("fly to Oslo");
    crash();
    run();
    assertThat(piping.written(SINK)).isEmpty();
    assertThat(teaching.written(SINK))
        .singleElement()
        .returns("Oslo", TeacherTest::spans)
        .returns(
            "teacher", record -> Protocol.header(record.headers(), Protocol.ANSWERED_BY_HEADER));
  }

  @ParameterizedTest
  @CsvSource({
    "UNAVAILABLE, 100, is away",
    "REJECTED, 100, is away",
    "TIMEOUT, 100, is away",
    "REFUSED, 100, no usable answer",
    "ANSWERED, 100, no usable answer",
    "ANSWERED, 0, budget is spent"
  })
  void withoutAnAnswerItGoesOnWithTheModelsAndSaysWhy(
      CallResult.Outcome outcome, int budget, String reason) throws IOException {
    teachAWrongModel();
    start("calls-per-hour: " + budget, "doubtful: {ask: llm}");
    replying = text -> result(outcome, "not JSON", 0);
    pipe("fly to Oslo");
    run();
    assertThat(teaching.written(SINK)).map(TeacherTest::spans).containsExactly("fly");
    Headers headers = teaching.written(SINK).get(0).headers();
    assertThat(Protocol.header(headers, Protocol.ANSWERED_BY_HEADER)).isEqualTo("model");
    assertThat(Protocol.header(headers, Protocol.REASON_HEADER)).contains(reason);
    assertThat(teaching.written(Topic.EXAMPLES)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "UNAVAILABLE, wait, 1",
    "BAD_REQUEST, wait, 1",
    "UNAVAILABLE, model, 1",
    "TIMEOUT, wait, 2"
  })
  void textsThatAlwaysFailHoldUpNoOthers(CallResult.Outcome outcome, String unanswered, int bad)
      throws IOException {
    teachAWrongModel();
    start("audit: 0", "doubtful: {ask: llm, unanswered: " + unanswered + "}");
    replying = text -> text.startsWith("bad") ? result(outcome, "", 0) : cities(text);
    IntStream.range(0, bad).forEach(i -> pipe("bad " + i));
    run(40, Duration.ofMillis(200));
    for (String city : List.of("Oslo", "Bern", "Riga")) {
      pipe("fly to " + city);
      run(80, Duration.ofMillis(200));
    }
    assertThat(teaching.written(SINK))
        .hasSize(bad + 3)
        .map(TeacherTest::spans)
        .contains("Oslo", "Bern", "Riga");
  }

  @Test
  void aSpellOfBadRequestsLeavesNoTextUnlabelled() throws IOException {
    start("audit: 0", "review: false");
    request("to Oslo");
    run();
    replying = text -> result(CallResult.Outcome.BAD_REQUEST, "", 0);
    request("to Bern", "to Riga");
    run();
    replying = TeacherTest::cities;
    run(40, Duration.ofSeconds(2));
    assertThat(apps.served(DEFAULT).getExamples()).isEqualTo(3);
  }

  @Test
  void aPersonsLabelGoesWithItsExampleOrItsModel() throws IOException {
    teachAWrongModel();
    start("audit: 0", "review: false");
    teaching.pipe(Topic.EXAMPLES, record(json("{'id':'a','text':'to Oslo','spans':[]}")));
    teaching.pipe(Topic.EXAMPLES, record(json("{'id':'b','text':'to Bern','spans':[]}")));
    teaching.pipe(Topic.EXAMPLES, record(json("{'id':'a','forget':true}")));
    request("to Oslo", "to Bern");
    run();
    assertThat(asked()).containsExactly("to Oslo");
    apps.run(Commands.delete(DEFAULT));
    apps.sync();
    run();
    request("to Bern");
    run();
    assertThat(asked()).containsExactly("to Oslo", "to Bern");
  }

  @Test
  void aClassifierIsAuditedOnWholeTexts() throws IOException {
    apps.learn(
        Stream.of("CITY", "OTHER")
            .flatMap(
                label ->
                    Collections.nCopies(
                        20, json("{'tokens':['a text on %1$s'],'labels':['%1$s']}", label))
                        .stream())
            .toList());
    start("audit: 1, task: classes, labels.OTHER: anything else", "review: false");
    replying = text -> result(CallResult.Outcome.ANSWERED, json("{'label':'CITY'}"), 0);
    request("a text on CITY");
    run();
    TeacherState state =
        new Codec<>(TeacherState::new).decode(teaching.store(TeacherStore.NAME).get("state"));
    assertThat(state.getAgreed()).isPositive().isEqualTo(state.getAudited());
  }

  @Test
  void orItWaitsUntilTheTeacherIsBack() throws IOException {
    teachAWrongModel();
    start("audit: 0", "doubtful: {ask: llm, unanswered: wait}");
    replying = text -> result(CallResult.Outcome.UNAVAILABLE, "", 0);
    pipe("fly to Oslo");
    run();
    assertThat(teaching.written(SINK)).isEmpty();
    replying = TeacherTest::cities;
    run();
    assertThat(teaching.written(SINK)).map(TeacherTest::spans).containsExactly("Oslo");
  }

  @Test
  void anAnswerAddsToAMaskAndTakesNothingFromIt() throws IOException {
    teachAWrongModel();
    start("audit: 0", "writes: masked, send-unmasked-text-to-teacher: true, doubtful: {ask: llm}");
    pipe("fly to Oslo");
    run();
    assertThat(teaching.written(SINK))
        .map(record -> new String(record.value(), UTF_8))
        .containsExactly("[CITY] to [CITY]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      audit: 0     | writes: masked, doubtful: {ask: llm}                       | send-unmasked-text-to-teacher
      audit: 0     | doubtful: {ask: llm}}, mask: {source: trips, writes: masked | another pipeline masks
      audit: 0     | doubtful: {ask: lm}                                        | there is no teacher
      model: other | doubtful: {ask: llm}                                       | teaches other
      audit: 0     | doubtful: {unanswered: wait}                               | needs doubtful.ask
      belov: 0.5   | review: false                                              | below
      task: classes | doubtful: {ask: llm}                                      | a classifier needs two
      api-key-env: sk-123 | review: false                                       | not the key
      """)
  void aMistakenConfigurationIsRefused(
      String teacherSettings, String pipelineSettings, String cause) {
    assertThatThrownBy(
            () -> {
              Config config = config(teacherSettings, pipelineSettings);
              config.pipelines().specs(config);
            })
        .hasMessageContaining(cause)
        .hasMessageNotContaining("sk-123");
  }
}
