package io.tagstream.streams.pipeline;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.data.Example;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.model.serving.Replica;
import io.tagstream.streams.Application;
import io.tagstream.streams.MemoryRegistry;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.feedback.FeedbackTopology;
import io.tagstream.streams.learner.LearnerAndTagger;
import io.tagstream.streams.pipeline.PipelineSpec.Writes;
import io.tagstream.streams.tagger.ModelUnavailableException;
import io.tagstream.streams.tagger.ServedModels;
import io.tagstream.streams.tagger.ServedModelsFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pipelines with one text in each record, and feeds of examples. */
class UserTopicTest extends PipelineCase {
  private static final String LOG =
      "{'type':'record','name':'Log','namespace':'shop','fields':[{'name':'n','type':'long'},"
          + "{'name':'parts','type':{'type':'map','values':{'type':'array','items':['null','string']}}},"
          + "{'name':'cause','type':['null','Log']}]}";

  private String more = "";

  private static String log(String line) {
    return "{'n':9007199254740993,'parts':{'out':[null,{'string':'" + line + "'}]},'cause':null}";
  }

  private void start(Writes writes, String model, String... fields) throws IOException {
    start(
        "writes: "
            + writes.title()
            + ", model: "
            + model
            + more
            + ", fields: {"
            + String.join(", ", fields).replace("=", ": ")
            + "}");
  }

  @Test
  void aPredictionKeepsTheKeyHeadersAndTime() throws IOException {
    start(Writes.PREDICTION, DEFAULT);
    Headers headers = new RecordHeaders().add("trace", new byte[] {7});

    application.pipe(
        Topic.REQUESTS, new TestRecord<>(new byte[] {1}, LINE.getBytes(UTF_8), headers, 1_234L));

    TestRecord<byte[], byte[]> written = last(application.written(Topic.PREDICTIONS));
    assertThat(Predictions.CODEC.decode(written.value()))
        .isEqualTo(apps.ask(json("{'text':'%s'}", LINE)));
    assertThat(written)
        .extracting(TestRecord::key, TestRecord::headers, TestRecord::timestamp)
        .containsExactly(new byte[] {1}, headers, 1_234L);
  }

  @Test
  void anEnrichedRecordKeepsItsFieldsAndEveryDigit() throws IOException {
    start(Writes.ENRICHED, DEFAULT, "text=log.message", "id=n");
    String fields = "{'n':12345678901234567890123,'price':1.10,'log':{'message':'" + LINE + "'}";

    assertThat(pass(fields + "}"))
        .startsWith(json(fields + ",'prediction':{'id':'12345678901234567890123',"))
        .contains(json("'label':'USER','text':'alice'"));
  }

  @Test
  void enrichedTextBecomesARecord() throws IOException {
    start(Writes.ENRICHED, DEFAULT);
    assertThat(pass(LINE)).startsWith(json("{'text':'%s','prediction':{", LINE));
  }

  @Test
  void anEnrichedAvroRecordGetsAWiderSchema() throws IOException {
    start(Writes.ENRICHED, DEFAULT, "text=parts.out.1");

    String caused = log(LINE).replace("'cause':null", "'cause':{'shop.Log':" + log("x") + "}");
    GenericRecord read = (GenericRecord) registry.read(pass(registry.write(LOG, caused)));

    assertThat(read.get("n")).isEqualTo(9_007_199_254_740_993L);
    assertThat(((GenericRecord) read.get("cause")).get("prediction")).isNull();
    assertThat(((GenericRecord) read.get("prediction")).get("labels").toString())
        .contains("B-USER");
    assertThat(registry.subjects.get("predictions")).isEqualTo(read.getSchema());
  }

  @Test
  void aFieldThatIsThereIsNotOverwritten() throws IOException {
    start(Writes.ENRICHED, DEFAULT, "text=m");
    assertRefused("{'m':'a','prediction':1}", "already has a field 'prediction'");
  }

  @Test
  void textIsMaskedButForTheTypesToKeep() throws IOException {
    more = ", keep: [HOST]";
    start(Writes.MASKED, DEFAULT);

    assertThat(pass(LINE)).isEqualTo("😀 login by [USER] from 10.0.0.1");
    assertThat(pass("")).isEmpty();
    assertThat(registry.read(pass(registry.write("'string'", "'" + LINE + "'"))))
        .hasToString("😀 login by [USER] from 10.0.0.1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a.b.0        | {'a':{'b':['%s','x']},'z':null}
      log.original | {'log.original':'%s','log':{'level':3}}
      """)
  void aJsonFieldIsMaskedInPlace(String path, String record) throws IOException {
    start(Writes.MASKED, DEFAULT, "text=" + path);
    assertThat(pass(record.formatted(LINE))).isEqualTo(json(record, MASKED));
  }

  @Test
  void anAvroFieldIsMaskedInItsOwnEncoding() throws IOException {
    Schema ownSchema = MemoryRegistry.parse(LOG);
    more = ", schema: " + Files.writeString(dir.resolve("log.avsc"), json(LOG)).getFileName();
    start(Writes.MASKED, DEFAULT, "text=parts.out.1");
    Object expected = MemoryRegistry.datum(ownSchema, log(MASKED));
    byte[] single =
        new BinaryMessageEncoder<>(GenericData.get(), ownSchema)
            .encode(MemoryRegistry.datum(ownSchema, log(LINE)))
            .array();

    assertThat(registry.read(pass(registry.write(LOG, log(LINE)))))
        .hasToString(expected.toString());
    assertThat(new BinaryMessageDecoder<Object>(GenericData.get(), ownSchema).decode(pass(single)))
        .hasToString(expected.toString());
  }

  @Test
  void aRecordThatCannotBeTaggedIsNeverPassedOn() throws IOException {
    start(Writes.MASKED, DEFAULT, "text=m");

    assertRefused("{'message':'alice'}", "no field 'm'");
    assertRefused("{'m':null}", "no field 'm'");
    assertRefused("{'m':['alice']}", "must be a string");
    assertRefused("{'m':'alice','m':'bob'}", "Duplicate field");
    assertRefused("{'m':'a'} {'m':'alice'}", "not valid JSON");
    assertRefused("alice", "not valid JSON");
    assertRefused("", "no field 'm'");

    assertRefused("{'m':'a','other':'" + "x".repeat(10_000) + "'}", "too large for topic");
    assertRefused(new byte[] {(byte) 0xC3, 1, 2}, "'schema'");
    assertRefused(
        registry.write(
            "{'type':'record','name':'B','fields':[{'name':'m','type':'bytes'}]}", "{'m':'alice'}"),
        "no Avro string");
  }

  @Test
  void bytesThatAreNoTextAreNotMasked() throws IOException {
    start(Writes.MASKED, DEFAULT);
    assertRefused(LINE.replace("😀", "é").getBytes(ISO_8859_1), "not UTF-8");
    assertRefused(registry.write(LOG, log(LINE)), "fields.text");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      ['USER','O']      | cannot mask
      ['O','O']         | cannot mask
      ['B-USER','HOST'] | cannot mask
      ['too few']       | there is no model
      """)
  void onlyAModelOfSpansMasks(String labels, String cause) throws IOException {
    apps.learn(List.of(json("{'model':'other','tokens':['alice','x'],'labels':%s}", labels)));
    start(Writes.MASKED, "other");
    assertWaits(
        cause.equals("cannot mask") ? WaitReason.Cause.UNFIT : WaitReason.Cause.NO_MODEL, cause);
  }

  @Test
  void aTombstoneIsPassedOnToACopyOfTheSource() throws IOException {
    start(Writes.MASKED, DEFAULT);
    assertThat(pass((byte[]) null)).isNull();
  }

  private ExampleRecord fed(String value) {
    application.pipe(Topic.REQUESTS, LearnerAndTagger.record(json(value)));
    assertThat(last(application.written(Topic.EXAMPLES)).key()).asString(UTF_8).isEqualTo("fed");
    return Records.EXAMPLES.decode(last(application.written(Topic.EXAMPLES)).value());
  }

  @Test
  void aFeedMapsItsFieldsAndThoseOfItsSpans() throws IOException {
    start(
        Writes.EXAMPLES,
        "fed",
        "text=body",
        "spans=found",
        "spans.label=type",
        "spans.start=at.0",
        "spans.end=at.1",
        "id=n",
        "context.app=app",
        "weight=w");
    assertRefused("{'body':'to Oslo'}", "no field 'found'");
    assertRefused("{'body':'to Oslo','found':[{'type':'CITY','at':[3,70]}]}", "outside the text");

    ExampleRecord record =
        fed("{'n':5,'app':'maps','body':'to Oslo','found':[{'type':'CITY','at':[3,7]}]}");

    Example example = Records.example(record);
    assertThat(example.labels()).containsExactly("O", "B-CITY");
    assertThat(
            List.of(
                record.getModel(), example.id(), example.correction(), example.input().context()))
        .containsExactly("fed", "5", false, Map.of("app", "maps"));
  }

  @Test
  void oneLabelForATextIsItsClass() throws IOException {
    start(Writes.EXAMPLES, "fed", "text=subject", "labels=queue");
    assertThat(fed("{'subject':'no heating','queue':'repairs'}"))
        .extracting(ExampleRecord::getTokens, ExampleRecord::getLabels)
        .containsExactly(List.of("no heating"), List.of("repairs"));
  }

  @Test
  void aFeedWithoutFieldsTakesExamplesAsTheyAre() throws IOException {
    start(Writes.EXAMPLES, "fed");
    assertThat(fed("{'model':'other','tokens':['a'],'labels':['X']}").getModel()).isEqualTo("fed");
  }

  @Test
  void feedbackJoinsARecordThatAPipelineSentToReview() throws IOException {
    start(Writes.PREDICTION, DEFAULT);
    pass("logout by bob");
    TestRecord<byte[], byte[]> pick = last(application.written(Topic.REVIEW));

    try (Application joiner =
        new Application(FeedbackTopology.of(TOPOLOGY), dir.resolve("joiner"))) {
      joiner.pipe(Topic.REVIEW, pick);
      joiner.pipe(
          Topic.FEEDBACK,
          LearnerAndTagger.record(
              json("{'id':'mine-0-0','spans':[{'text':'bob','label':'USER'}]}")));

      assertThat(Records.EXAMPLES.decode(last(joiner.written(Topic.EXAMPLES)).value()).getLabels())
          .containsExactly("O", "O", "B-USER");
      assertThat(joiner.written(Topic.REVIEW)).isEmpty();
    }
  }

  @Test
  void aSchemaThatOnlyARegistryWouldTakeIsWidenedToo() throws IOException {
    start(Writes.ENRICHED, DEFAULT, "text=log-line");
    String schema =
        "{'type':'record','name':'L','fields':[{'name':'log-line','type':'string','default':null}]}";

    assertThat(
            registry.read(pass(registry.write(schema, "{'log-line':'" + LINE + "'}"))).toString())
        .contains("B-USER");
  }

  @Test
  void aFramedJsonStringKeepsItsFraming() throws IOException {
    start(Writes.MASKED, DEFAULT);
    assertThat(
            pass(
                MemoryRegistry.frame(
                    MemoryRegistry.JSON_SCHEMA, json("'%s'", LINE).getBytes(UTF_8))))
        .isEqualTo(
            MemoryRegistry.frame(MemoryRegistry.JSON_SCHEMA, json("'%s'", MASKED).getBytes(UTF_8)));
  }

  @Test
  void aMaskIsCheckedAgainstTheVersionThatFoundItsSpans() throws IOException {
    apps.learn(List.of(json("{'model':'unfit','tokens':['alice','x'],'labels':['O','O']}")));
    ServedModels models = apps.models();
    List<Replica> inTurn = List.of(models.get(DEFAULT), models.get("unfit"));
    start(Writes.MASKED, DEFAULT);
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> switching =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                inTurn.forEach(replica -> ServedModelsFixture.serve(models, DEFAULT, replica));
              }
            },
            work -> new Thread(work).start());

    for (int i = 0; i < 2_000; i++) {
      application.pipe(Topic.REQUESTS, LearnerAndTagger.record(LINE));
    }
    done.set(true);
    switching.join();
    ServedModelsFixture.serve(models, DEFAULT, inTurn.get(0));
    application.pipe(Topic.REQUESTS, LearnerAndTagger.record(LINE));

    assertThat(application.written(Topic.PREDICTIONS))
        .map(record -> new String(record.value(), UTF_8))
        .containsOnly(MASKED);
  }

  @Test
  @Timeout(60)
  void aRecordWhoseModelLacksAVersionIsLeftUnreadWhenTheServiceStops() throws IOException {
    start(Writes.PREDICTION, "lacking");
    ServedModelsFixture.addUnavailable(apps.models(), "lacking");
    CompletableFuture.runAsync(
        apps.models()::stopWaiting, CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS));

    assertThatThrownBy(() -> application.pipe(Topic.REQUESTS, LearnerAndTagger.record(LINE)))
        .hasRootCauseInstanceOf(ModelUnavailableException.class);

    assertThat(application.written(Topic.DEAD_LETTERS)).isEmpty();
    assertThat(application.written(Topic.PREDICTIONS)).isEmpty();
  }
}
