package io.tagstream.streams.pipeline;

import static io.tagstream.streams.Samples.json;
import static io.tagstream.streams.learner.LearnerAndTagger.last;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.io.Format;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.learner.LearnerAndTagger;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pipelines with {@code writes: fields}. */
class FlatRecordTest extends PipelineCase {
  private static final String FLAT =
      "writes: fields, model: rules, doubtful.topic: " + DOUBTFUL.title() + ", ";
  private static final String TYPES =
      "types: {PORT: integer, load: number, host: ip, tag: list, user: '[a-z]+'}";

  private static String rule(String label) {
    return "{label: " + label + ", pattern: '" + label + "=(?P<span>[^ ]+)'}";
  }

  private void serveLabels(String... labels) throws IOException {
    serveRules("rules", Stream.of(labels).map(FlatRecordTest::rule).toArray(String[]::new));
  }

  @BeforeEach
  void serve() throws IOException {
    serveLabels("user", "port", "load", "host", "tag", "note");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      user=bob port=022 note=7       | {'user':'bob','port':22,'note':'7'}
      load=-1.50 host=::1            | {'load':-1.5,'host':'::1'}
      tag=a user=bob tag=a user=bob  | {'tag':['a','a'],'user':'bob'}
      user=b\u200bob tag=x            | {'user':'bob','tag':['x']}
      nothing here                   | {}
      """)
  void eachLabelGetsItsValueInItsType(String line, String flat) throws IOException {
    start(FLAT + TYPES);

    assertThat(pass(line)).isEqualTo(json(flat));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      host=061092085098.         | host must be an IP address, not '061092085098.'
      port=22a                   | port must be an integer
      port=99999999999999999999  | port must be an integer
      load=NaN                   | load must be a number
      load=1e999                 | load must be a number
      user=Bob1                  | user must be a match of '[a-z]+'
      note=a note=b              | note has more than one value
      """)
  void aBadValueSendsItsRecordToTheDoubtfulTopicAndToReview(String line, String reason)
      throws IOException {
    start(FLAT + TYPES);

    // More often than review would pick one line by its rank.
    for (int i = 0; i < 5; i++) {
      application.pipe(SOURCE, LearnerAndTagger.record(line));
    }

    TestRecord<byte[], byte[]> doubtful = last(application.written(DOUBTFUL));
    assertThat(doubtful.value()).asString(UTF_8).isEqualTo(line);
    assertThat(Protocol.header(doubtful.headers(), Protocol.REASON_HEADER)).contains(reason);
    assertThat(Protocol.header(doubtful.headers(), Protocol.PLACE_HEADER))
        .isEqualTo("requests/0/4");
    assertThat(application.written(Topic.REVIEW))
        .map(review -> Protocol.REVIEWS.decode(review.value()).getText())
        .hasSize(5)
        .containsOnly(line);
    assertThat(List.of(SINK, Topic.DEAD_LETTERS)).flatMap(application::written).isEmpty();
  }

  @Test
  void aRecordIsDoubtfulJustIfItsConfidenceIsBelowTheBound() throws IOException {
    String unseen = "bob was seen near 7 gates";
    double sure = apps.ask(json("{'text':'%s'}", LINE)).getConfidence();
    double unsure = apps.ask(json("{'text':'%s'}", unseen)).getConfidence();
    start(
        "writes: fields, texts: ['*'], types: {user: list, host: list}, doubtful: {below: "
            + (sure + unsure) / 2
            + ", topic: "
            + DOUBTFUL.title()
            + "}");

    assertThat(pass("{'a':'" + LINE + "'}"))
        .isEqualTo(json("{'USER':['alice'],'HOST':['10.0.0.1']}"));
    application.pipe(SOURCE, LearnerAndTagger.record(json("{'a':'%s','b':'%s'}", LINE, unseen)));

    assertThat(application.written(SINK)).hasSize(1);
    assertThat(
            Protocol.header(last(application.written(DOUBTFUL)).headers(), Protocol.REASON_HEADER))
        .contains("confidence");
    assertThat(Protocol.REVIEWS.decode(last(application.written(Topic.REVIEW)).value()).getText())
        .isEqualTo(unseen);
  }

  @Test
  void withIntoTheFieldsGoInsideTheRecord() throws IOException {
    start(FLAT + TYPES + ", into: parsed, texts: ['lines.*']");

    assertThat(pass("{'n': 1.0, 'lines': ['user=bob', 'port=22']}\n"))
        .isEqualTo(
            json("{'n': 1.0, 'lines': ['user=bob', 'port=22'],'parsed':{'user':'bob','port':22}}"));
    assertThat(pass((byte[]) null)).isNull();
  }

  @Test
  void anAvroRecordGainsTheFieldsUnderAWiderSchema() throws IOException {
    start(FLAT + TYPES + ", into: parsed, fields: {text: line}");

    GenericRecord read =
        (GenericRecord)
            registry.read(
                pass(
                    registry.write(
                        "{'type':'record','name':'L','fields':[{'name':'line','type':'string'}]}",
                        "{'line':'port=22 tag=a'}")));

    assertThat(read.get("parsed").toString())
        .contains(json("'port': 22"), json("'tag': ['a']"), json("'user': null"));
  }

  @Test
  void theRegistrysSchemaGrowsCompatiblyWithTheLabels() throws IOException {
    format = Format.REGISTRY;
    serveLabels("port", "src-ip");
    start(FLAT + TYPES + ", review: false");
    GenericRecord first = (GenericRecord) registry.read(pass("port=22 src-ip=a".getBytes(UTF_8)));

    serveLabels("port", "src-ip", "load", "src:ip", "2nd");
    GenericRecord second =
        (GenericRecord) registry.read(pass("load=0.5 src:ip=b 2nd=c".getBytes(UTF_8)));

    assertThat(first).hasToString(json("{'port': 22, 'src_ip': 'a'}"));
    assertThat(second)
        .hasToString(
            json("{'port': null, 'src_ip': null, 'load': 0.5, 'src_ip_2': 'b', '_2nd': 'c'}"));
    assertThat(
            List.of(
                SchemaCompatibility.checkReaderWriterCompatibility(
                    first.getSchema(), second.getSchema()),
                SchemaCompatibility.checkReaderWriterCompatibility(
                    second.getSchema(), first.getSchema())))
        .flatMap(pair -> pair.getResult().getIncompatibilities())
        .isEmpty();
  }
}
