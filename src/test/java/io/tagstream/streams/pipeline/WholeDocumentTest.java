package io.tagstream.streams.pipeline;

import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tagstream.data.Limits;
import io.tagstream.io.Binary;
import io.tagstream.streams.MemoryRegistry;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.learner.LearnerAndTagger;
import java.io.IOException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pipelines with {@code texts}, and masks over JSON, keys and headers. */
class WholeDocumentTest extends PipelineCase {
  private static final String MASK = "writes: masked, model: rules, ";

  private static final String TICKET =
      "{'type':'record','name':'Ticket','fields':[{'name':'subject','type':['null','string']},{'name':'n','type':'double'},"
          + "{'name':'messages','type':{'type':'array','items':['int',{'type':'record','name':'Message','fields':[{'name':'text','type':'string'},{'name':'by','type':'string'}]}]}},"
          + "{'name':'notes','type':{'type':'map','values':['null','string']}}]}";

  private static String ticket(String name) {
    return "{'subject':{'string':'for %1$s'},'n':0.1,'messages':[{'int':7},{'Message':{'text':'%1$s','by':'bob'}}],"
            .formatted(name)
        + "'notes':{'z':{'string':'%1$s!'},'m':null,'a':{'string':'none'}}}".formatted(name);
  }

  @BeforeEach
  void serve() throws IOException {
    serveRules(
        "rules",
        "{label: USER, words: [alice, bob, carol]}",
        "{label: EMAIL, builtin: email}",
        "{label: CARD, builtin: card}",
        "{label: KEY, builtin: secret}");
  }

  /** In each record, ? stands for a name that is masked. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      subject, 'm.*.text' | {'subject':'?', 'm':[{'text':'to ?','by':'bob'},{'text':null},{},4], 'n':1e3}
      subject, 'm.*.text' | {'subject':null,'m':[],'other':'bob'}
      m.1                 | {'m':['bob','?','bob']}
      '*'                 | {'a':'?','b':{'c':'bob'},'d.e':'?'}
      '**'                | [{'a':'?','bob':{'c':['?',-0.0]}}]
      '**.note'           | {'note':'?','p':{'before':null,'after':{'note':'?','id':'bob'}}}
      'p.**.note', p.note | {'p':{'note':'?'},'note':'bob'}
      log.original        | {'log.original':'?','log':{'original':'?','level':'bob'}}
      body                | {'body':['?',{'html':'?'}]}
      log                 | {'time':1,'time':2,'log':'?'}
      log                 | {'log':'?','log':'by ?'}
      a.b                 | {'a':{'b':'?'},'a':{'b':'?','c':'bob'}}
      log                 | null
      """)
  void justTheStringsAtThePathsAreMasked(String paths, String record) throws IOException {
    start(MASK + "texts: [" + paths + "]");

    assertThat(pass(record.replace("?", "alice"))).isEqualTo(json(record.replace("?", "[USER]")));
  }

  @Test
  void anAvroRecordKeepsItsSchemaAndItsOrder() throws IOException {
    start(MASK + "texts: [subject, 'messages.*.text', 'notes.*']");

    byte[] masked = pass(registry.write(TICKET, ticket("alice")));

    assertThat(registry.read(masked))
        .hasToString(
            MemoryRegistry.datum(MemoryRegistry.parse(TICKET), ticket("[USER]")).toString());
    byte[] nothingToMask = registry.write(TICKET, ticket("dave"));
    assertThat(pass(nothingToMask)).isEqualTo(nothingToMask);
  }

  @Test
  void theEntriesOfAnAvroMapStayInOrder() throws IOException {
    Schema schema = MemoryRegistry.parse("{'type':'map','values':'string'}");
    Map<String, String> entries = new LinkedHashMap<>();
    "zyxabc".chars().forEach(key -> entries.put(Character.toString(key), "none"));
    byte[] value =
        MemoryRegistry.frame(
            registry.id("source", schema),
            Binary.bytes(out -> new GenericDatumWriter<>(schema).write(entries, out)));
    start(MASK + "texts: ['*']");

    assertThat(pass(value)).isEqualTo(value);
  }

  @Test
  void whatCannotBeSearchedIsRefused() throws IOException {
    start(MASK + "texts: [m]");

    assertRefused("alice", "not valid JSON");
    assertRefused("'alice'", "has no fields");
    assertRefused("", "has no fields");
    assertRefused("4111111111111111", "has no fields");
    assertRefused(
        registry.write(
            "{'type':'record','name':'B','fields':[{'name':'m','type':'bytes'}]}", "{'m':'alice'}"),
        "bytes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      for ca\\u200brol                 | for [USER]
      for ca\\u00adrol                 | for [USER]
      for ca\\u200drol                 | for [USER]
      for \\u001b[1;31mcarol\\u001b[0m  | for \\u001B[1;31m[USER]\\u001B[0m
      for #033[1mcarol                | for #033[1m[USER]
      for#033[1mcarol                 | for#033[1m[USER]
      card\\u200b4111111111111111      | card\u200b[CARD]
      \\ud83d carol                    | \\ud83d [USER]
      {\\'msg\\':\\'for\\\\ncarol\\'}\\n   | {\\'msg\\':\\'for\\\\n[USER]\\'}\\n
      """)
  void aNameGetsOneMaskWhateverIsHiddenInIt(String text, String masked) throws IOException {
    start(MASK + "fields: {text: log}");

    assertThat(pass("{'n':1,'n':2,'log':'" + text + "'}"))
        .isEqualTo(json("{'n':1,'n':2,'log':'" + masked + "'}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'a': 'to\\nalice', 'b': '\\u0062ob', 'n': 1.50} | {'a': 'to\\n[USER]', 'b': '[USER]', 'n': 1.50}
      {'card': 4111111111111111}                     | {'card': '[CARD]'}
      {'a@b.example': [true]}                        | {'[EMAIL]': [true]}
      {'password': 'hunter2xyz'}                     | {'password': '[KEY]'}
      'by\\talice'                                    | 'by\\t[USER]'
      [alice]                                        | [[USER]]
      'card' 4111111111111111 'ok'                   | 'card' [CARD] 'ok'
      \uFEFF['to\\nalice']                             | \uFEFF['to\\n[USER]']
      """)
  void withoutPathsJsonStaysJson(String value, String masked) throws IOException {
    start(MASK + "keep: []");

    assertThat(pass(value)).isEqualTo(json(masked));
  }

  @Test
  void aTextBeyondEveryLimitOfARequestIsMaskedThroughout() throws IOException {
    sinkBytes = LearnerAndTagger.MAX_BYTES;
    start("writes: masked, texts: [body]");
    int lines = Limits.ITEMS / 10;

    assertThat(pass("{'body':'" + (LINE + " ").repeat(lines) + "'}"))
        .isEqualTo(json("{'body':'" + (MASKED + " ").repeat(lines) + "'}"));
  }

  @Test
  void anEnrichedRecordHasAPredictionForEachPath() throws IOException {
    start("writes: enriched, model: rules, texts: [subject, 'messages.*.text']");

    JsonNode found =
        new ObjectMapper()
            .readTree(pass("{'subject':'hi','messages':[{},{'text':'by ca\\u200brol'}]}"))
            .get("prediction");
    GenericRecord avro =
        (GenericRecord) registry.read(pass(registry.write(TICKET, ticket("alice"))));

    assertThat(found.fieldNames()).toIterable().containsExactly("subject", "messages.1.text");
    assertThat(found.at("/messages.1.text/spans/0").toString())
        .contains(json("'text':'ca\u200brol'"), json("'start':3,'end':9"));
    assertThat((Map<?, ?>) avro.get("prediction"))
        .hasSize(2)
        .asString()
        .contains("messages.1.text", "B-USER");
    assertThat(pass("{}")).isEqualTo(json("{'prediction':{}}"));
  }

  @Test
  void aFieldGivenTwiceHasNoOnePrediction() throws IOException {
    start("writes: enriched, model: rules, texts: [m], review: false");

    assertRefused("{'m':'a','m':'b'}", "Duplicate field 'm'");
  }

  @Test
  void anAvroValueThatOnlyLooksLikeTextIsRefused() throws IOException {
    start(MASK + "keep: []");

    assertRefused(
        registry.write("{'type':'enum','name':'E','symbols':['alice']}", "'alice'"), "not text");
  }

  @Test
  void withAThresholdEverySpanInJsonIsMaskedEvenInANameOrANumber() throws IOException {
    start("writes: masked, threshold: 0");

    assertThat(new ObjectMapper().readTree(pass("{'maria': 2025550123}")).toString())
        .doesNotContain("maria", "2025");
  }

  @Test
  void starsHideEachCharacter() throws IOException {
    start(MASK + "mask: stars");

    assertThat(pass("by alice.")).isEqualTo("by *****.");
  }

  @Test
  void aHashIsTheHmacOfTheValueInKeysHeadersAndTombstonesAlike() throws Exception {
    environment.put("KEY", "pepper\n");
    start(
        MASK
            + "texts: [to], mask: hash, mask-key-env: KEY, mask-record-key: true, mask-headers: [from]");
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(bytes("pepper"), "HmacSHA256"));
    String alice =
        "[#" + HexFormat.of().formatHex(mac.doFinal(bytes("alice"))).substring(0, 16) + "]";
    Headers headers = new RecordHeaders().add("from", bytes("alice")).add("trace", bytes("bob"));

    TestRecord<byte[], byte[]> written =
        pass(new TestRecord<>(bytes("alice"), bytes(json("{'to':'al\u00ADice'}")), headers));

    assertThat(written.value()).asString(UTF_8).isEqualTo(json("{'to':'%s'}", alice));
    assertThat(written.key()).asString(UTF_8).isEqualTo(alice);
    assertThat(written.headers())
        .isEqualTo(new RecordHeaders().add("from", bytes(alice)).add("trace", bytes("bob")));
    assertThat(pass(new TestRecord<>(bytes("alice"), (byte[]) null)).key())
        .isEqualTo(written.key());
    assertThat(pass("{'to':'bob'}")).doesNotContain(alice, "bob");
    assertThat(pipeline.definition().toString()).doesNotContain("pepper");
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @Test
  void aHashNeedsItsKey() {
    assertThatThrownBy(() -> start(MASK + "mask: hash, mask-key-env: KEY"))
        .hasMessageContaining("is not set");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alice",
        "{'m':['alice']}",
        "{'m':4111111111111111}",
        "{'m':'a'} alice",
        "{'alice':1}"
      })
  void aDeadLetterCanHoldJustThePlaceAndTheCause(String value) throws IOException {
    start(MASK + "fields: {text: m}, dead-letters: place");

    application.pipe(
        SOURCE,
        new TestRecord<>(
            bytes("alice"), bytes(json(value)), new RecordHeaders().add("by", bytes("alice"))));

    TestRecord<byte[], byte[]> letter = last(application.written(Topic.DEAD_LETTERS));
    assertThat(letter.key()).isNull();
    assertThat(letter.value()).isEmpty();
    assertThat(letter.headers())
        .allSatisfy(
            header -> assertThat(header.value()).asString(UTF_8).doesNotContain("alice", "4111"));
    assertThat(Protocol.header(letter.headers(), "__streams.errors.offset")).isEqualTo("0");
    assertThat(Protocol.header(letter.headers(), Protocol.CAUSE_HEADER))
        .matches("pipeline mine: .{10,}");
  }

  @Test
  void aPathThatFindsNothingInManyRecordsIsReportedUntilItDoes() throws IOException {
    start(MASK + "texts: [subject, bdy]");

    for (int i = 0; i < PathMatches.FIRST_PATIENCE; i++) {
      assertThat(pipeline.pathMatches().unmatched()).isEmpty();
      pass("{'subject':'a','body':'b'}");
    }
    assertThat(pipeline.pathMatches().unmatched()).containsExactly("bdy");

    pass("{'bdy':''}");
    assertThat(pipeline.pathMatches().unmatched()).isEmpty();
  }

  @Test
  void aDoubtfulRecordOfAMaskIsMaskedToo() throws IOException {
    start(MASK + "doubtful: {below: 0.5, topic: " + DOUBTFUL.title() + "}");

    application.pipe(SOURCE, LearnerAndTagger.record("by alice"));

    assertThat(last(application.written(DOUBTFUL)).value()).asString(UTF_8).isEqualTo("by [USER]");
    assertThat(List.of(SINK, Topic.REVIEW)).flatMap(application::written).isEmpty();
  }
}
