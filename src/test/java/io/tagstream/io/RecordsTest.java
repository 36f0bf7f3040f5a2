package io.tagstream.io;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.model.Models.detailed;
import static io.tagstream.model.Models.flights;
import static io.tagstream.model.Models.trained;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.PredictedSpan;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Labels;
import io.tagstream.data.Limits;
import io.tagstream.data.ModelName;
import io.tagstream.data.Prediction;
import io.tagstream.data.Refusal;
import io.tagstream.data.Request;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordsTest {
  private static final String FULL =
      """
      {"id":"7","model":"m","text":"😀 Zoë","tokens":["😀","Zoë"],"columns":[["a","b"]],\
      "features":[{"x":0.1},{}],"context":{"k":"v"},"labels":[null,"B-x"],"covers":["x"],"weight":2.5}""";
  private static final String SPANS =
      """
      {"text":"😀 Zoë","spans":[{"start":2,"end":5,"label":"x","text":"Zoë"}]}""";

  private static ExampleRecord decode(String json) {
    return Records.EXAMPLES.decode(json.getBytes(UTF_8));
  }

  private static Example example(byte[] bytes) {
    return Records.example(Records.EXAMPLES.decode(bytes));
  }

  private static Request request(String json) {
    return Records.request(Records.REQUESTS.decode(json.getBytes(UTF_8)));
  }

  @ParameterizedTest
  @ValueSource(strings = {FULL, SPANS})
  void aRecordSurvivesBothEncodings(String json) throws IOException {
    byte[] avro = Records.EXAMPLES.encode(decode(json), Format.AVRO);
    assertThat(
            new String(Records.EXAMPLES.encode(Records.EXAMPLES.decode(avro), Format.JSON), UTF_8))
        .isEqualTo(json);
    assertThat(ByteBuffer.wrap(avro)).isEqualTo(decode(json).toByteBuffer());
  }

  @ParameterizedTest
  @ValueSource(strings = {FULL, SPANS, "{\"features\":[{\"x\":1}],\"labels\":[\"a\"]}"})
  void anExampleSurvivesPackingAndItsOwnRecord(String json) {
    Example example = Records.example(decode(json));
    Labels labels = new Labels(List.of("other")).with(example.labels());
    assertThat(PackedExample.unpack(PackedExample.pack(example, labels), labels))
        .usingRecursiveComparison()
        .ignoringFields("input.text.tokenised", "id", "correction")
        .isEqualTo(example);
    assertThat(Records.example(Records.record(example)))
        .usingRecursiveComparison()
        .ignoringFields("input.text.tokenised")
        .isEqualTo(example);
  }

  @Test
  void takesJsonAsOtherProgramsWriteIt() {
    String json =
        "\uFEFF {\"extra\":{\"a\":[1]},\"id\":null,\"text\":\"a b\",\"spans\":[{\"start\":2.0,\"end\":3,\"label\":\"x\",\"by\":1}]}\r\n";
    assertThat(Records.example(decode(json)).labels()).containsExactly("O", "B-x");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {"tokens":"a"} | tokens must be a list, not the string 'a'
      {"tokens":["a",1]} | tokens[1] must be a string, not 1
      {"tokens":[null]} | tokens[0] must be a string, not null
      {"features":[{"x":"1"}]} | features[0].x must be a number
      {"tokens":["a","b"],"labels":["O"]} | 2 tokens but 1 labels
      {"tokens":["a"],"columns":[["x","y"]]} | 1 tokens but 2 values in column 1
      {"tokens":["a"],"features":[{},{}]} | 1 tokens but 2 feature maps
      {"features":[{"x":NaN}]} | feature 'x' of item 0 is not finite
      {"features":[{},{"x":-1e999}]} | feature 'x' of item 1 is not finite
      {"text":"a","labels":["O"],"weight":-1} | weight must be a number from 0
      {"text":"a","labels":["O"],"weight":NaN} | weight must be a number from 0
      {"text":"a","labels":[""]} | the label of item 0 is empty
      {"labels":[]} | needs text, tokens or features
      {"text":"a"} | has none
      {"text":"a","labels":["O"],"spans":[]} | has labels and spans
      {"tokens":["a"],"spans":[]} | spans need text
      {"spans":[{"start":0.5}]} | spans[0].start must be a whole number
      {"spans":[{"end":4294967297}]} | spans[0].end must be a whole number
      {"spans":[{"start":0,"end":1}]} | spans[0] has no label
      {"text":"a","text":"b"} | text is given twice
      {"text":"a"}{} | more JSON follows
      {"text":"a" | not valid JSON
      hello | not valid JSON
      [] | not a record
      `` | not a record
      """)
  void refusesABadExample(String json, String cause) {
    assertRefused(() -> example(json.getBytes(UTF_8)), cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      "nbest":-1 | nbest must be from 0
      "samples":1000000 | samples must be from 0
      "pinned":[null] | 2 tokens but 1 pinned labels
      "marginals":1 | marginals must be true or false
      "decoding":"beam" | decoding must be
      """)
  void refusesABadRequestAndKeepsItsId(String field, String cause) {
    String json = "{" + field + ",\"text\":\"a b\",\"id\":\"7\"}";
    assertRefused(() -> request(json), cause);
    assertThat(Records.tryReadField(json.getBytes(UTF_8), "id", RequestRecord::getId))
        .isEqualTo("7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a b", "../up", "-flag", "naïve"})
  void refusesABadModelName(String name) {
    assertRefused(() -> ModelName.of(name), "bad model name");
  }

  @Test
  void refusesAvroThatIsCutPaddedOrOfAnotherSchema() {
    byte[] whole = Records.EXAMPLES.encode(decode(FULL));
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertRefused(() -> example(cut), "not a record");
    }
    assertRefused(() -> example(Arrays.copyOf(whole, whole.length + 1)), "not a record");
    assertRefused(() -> Records.REQUESTS.decode(whole), "not that of RequestRecord");
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "tokens", "columns", "features", "context", "labels", "spans"})
  void aLengthThatAvroOnlyClaimsTakesNoMemory(String field) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    byte[] blank = Records.EXAMPLES.encode(new ExampleRecord());
    int later =
        ExampleRecord.getClassSchema().getFields().size()
            - ExampleRecord.getClassSchema().getField(field).pos();
    for (long length : new long[] {100_000_000, -100_000_000, 2_000_000_000, Long.MAX_VALUE}) {
      byte[] claim =
          Binary.bytes(
              out -> {
                // An absent field takes one byte.
                out.writeFixed(blank, 0, blank.length - later);
                out.writeIndex(1);
                out.writeLong(length);
                out.writeFixed(new byte[20]);
              });
      long before = threads.getCurrentThreadAllocatedBytes();
      assertRefused(() -> example(claim), "damaged or cut short");
      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(50_000_000);
    }
  }

  @ParameterizedTest
  @EnumSource
  void mutatedBytesAreReadOrRefused(Format format) {
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 5_000; round++) {
      byte[] bytes = Records.EXAMPLES.encode(decode(round % 2 == 0 ? FULL : SPANS), format);
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        bytes[random.nextInt(bytes.length)] =
            random.nextBoolean() ? (byte) random.nextInt() : bytes[random.nextInt(bytes.length)];
      }
      try {
        example(bytes);
      } catch (Refusal refusal) {
        assertThat(refusal.reason()).isNotBlank().doesNotContain("\n", "\u001b");
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 4_999);
  }

  @ParameterizedTest
  @EnumSource
  void aReplyPlacesItsSpansInCodePoints(Format format) {
    Prediction prediction =
        trained("", flights(40))
            .predictor()
            .predict(detailed(Input.ofText("😀 fly to New  York please")));
    PredictionRecord record = Predictions.of(prediction);
    PredictionRecord read = Predictions.CODEC.decode(Predictions.CODEC.encode(record, format));
    assertThat(read).isEqualTo(record);
    assertThat(read.getSpans())
        .contains(
            new PredictedSpan(
                "city",
                "New  York",
                3,
                5,
                9,
                18,
                prediction.spans().get(prediction.spans().size() - 1).confidence(),
                "model"));
  }

  @Test
  void avroWithMoreValuesThanItsBytesSuggestIsRefusedUnbuilt() {
    RequestRecord request = new RequestRecord();
    request.setFeatures(Collections.nCopies(Limits.ITEMS + 1, Map.of()));
    assertRefused(
        () -> Records.REQUESTS.decode(Records.REQUESTS.encode(request)), "items", "100,001");
    request.setFeatures(null);
    request.setColumns(Collections.nCopies(30, Collections.nCopies(Limits.ITEMS, "")));
    assertRefused(
        () -> Records.REQUESTS.decode(Records.REQUESTS.encode(request)), "values in the record");
    request.setColumns(Collections.nCopies(2, Collections.nCopies(Limits.ITEMS, "")));
    assertThat(Records.REQUESTS.decode(Records.REQUESTS.encode(request)).getColumns()).hasSize(2);
  }

  @Test
  void aRecordPastItsSizeIsRefusedBeforeItIsWhole() {
    RequestRecord request = new RequestRecord();
    // Twenty gigabytes, if it were written out.
    request.setColumns(Collections.nCopies(1_000, Collections.nCopies(100_000, "x".repeat(200))));
    for (Format format : Format.values()) {
      assertRefused(() -> Records.REQUESTS.encode(request, format, 1 << 20), "over 1048576 bytes");
    }
  }
}
