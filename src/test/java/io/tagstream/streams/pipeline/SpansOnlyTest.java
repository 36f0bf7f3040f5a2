package io.tagstream.streams.pipeline;

import static io.tagstream.streams.Samples.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.io.Format;
import io.tagstream.io.Predictions;
import io.tagstream.streams.common.Topic;
import java.io.IOException;
import java.util.List;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests and pipelines that need no tokens, labels or confidences. */
class SpansOnlyTest extends PipelineCase {
  @Test
  void aReplyHasTheSameSpansAndNoConfidenceInEitherEncoding() {
    PredictionRecord full = apps.ask(json("{'text':'%s'}", LINE));
    full.setTokens(null);
    full.setLabels(null);
    full.setConfidence(null);
    full.getSpans().forEach(span -> span.setConfidence(Double.NaN));

    PredictionRecord reply = apps.ask(json("{'text':'%s','spansOnly':true}", LINE));

    assertThat(reply.getSpans()).hasSize(2);
    assertThat(reply).hasToString(full.toString());
    for (Format encoding : List.of(Format.JSON, Format.AVRO)) {
      assertThat(Predictions.CODEC.decode(Predictions.CODEC.encode(reply, encoding)))
          .hasToString(full.toString());
    }
    assertThat(new String(Predictions.CODEC.encode(reply, Format.JSON), UTF_8))
        .doesNotContain("confidence", "labels", "tokens");
    assertThat(apps.ask(json("{'text':'a','spansOnly':true,'nbest':2}")).getError())
        .contains("spans alone", "nbest");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "writes: prediction",
        "writes: enriched, threshold: 0.5",
        "writes: enriched, texts: [a]"
      })
  void aPipelineWritesSpansAloneAndSendsNothingForReview(String settings) throws IOException {
    start("spans-only: true, " + settings);

    assertThat(pass(settings.contains("texts") ? "{'a':'" + LINE + "'}" : LINE))
        .contains(json("'label':'USER','text':'alice'"))
        .doesNotContain("confidence", "labels", "tokens");
    assertThat(application.written(Topic.REVIEW)).isEmpty();
  }

  @Test
  void windowsInventNoConfidence() {
    PredictionRecord joined =
        TextWindows.tag(
            (LINE + " ").repeat(10),
            120,
            window -> apps.ask(json("{'text':'%s','spansOnly':true}", window)));

    assertThat(joined.getConfidence()).isNull();
    assertThat(joined.getSpans()).isNotEmpty().allMatch(span -> Double.isNaN(span.getConfidence()));
  }

  @Test
  void aPipelineOfSpansWaitsForAModelOfSpans() throws IOException {
    apps.learn(List.of(json("{'model':'other','tokens':['a','b'],'labels':['DT','NN']}")));
    start("model: other, spans-only: true");

    assertWaits(WaitReason.Cause.UNFIT, "it needs span labels");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      writes: masked                             | false
      writes: masked, review: true               | true
      writes: masked, doubtful: {below: 0.001}   | true
      writes: fields                             | true
      writes: fields, review: false              | false
      writes: fields, spans-only: true           | false
      writes: enriched, review: false            | true
      """)
  void confidencesAreComputedOnlyWhereTheyAreUsed(String settings, boolean computed)
      throws IOException {
    start(settings);
    RecordTransformer transformer =
        new RecordTransformer(pipeline, new SinkFormat(format, registry, sinkBytes));

    try (Pipeline.Verdict verdict = pipeline.open()) {
      RecordTransformer.Result result =
          transformer.tag(new Record<>(null, LINE.getBytes(UTF_8), 0), verdict.version());
      assertThat(result.toReview() != null).isEqualTo(computed);
      assertThat(result.record().value()).asString(UTF_8).contains("USER");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      review: true                     | review
      doubtful: {below: 0.5}           | doubtful.below
      doubtful: {ask: llm}             | doubtful.ask
      fields: {text: t, marginals: m}  | fields.marginals
      writes: examples                 | spans-only
      """)
  void aSettingThatNeedsMoreIsRefusedByName(String setting, String name) {
    assertThatThrownBy(() -> start("spans-only: true, " + setting))
        .hasMessageContainingAll("setting " + name, "does not go with");
  }
}
