package io.tagstream.streams.pipeline;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.io.Document;
import io.tagstream.io.Predictions;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.tagger.ServedModels;

/**
 * Makes the sink's value from a tagged record, with a case for each {@link PipelineSpec.Writes}.
 */
final class PipelineOutput {
  private final PipelineSpec spec;
  private final int sinkBytes;
  private final TopologyContext topology;

  PipelineOutput(PipelineSpec spec, int sinkBytes, TopologyContext topology) {
    this.spec = spec;
    this.sinkBytes = sinkBytes;
    this.topology = topology;
  }

  /** A {@code Refusal} from here sends the source record to the dead letters. */
  byte[] encode(Document document, RequestRecord request, ServedModels.Answer answer) {
    PredictionRecord prediction = answer.prediction();
    return switch (spec.writes()) {
      case PREDICTION ->
          topology.frame(
              spec.sink(),
              prediction.getSchema(),
              Predictions.CODEC.encode(prediction, topology.format(), sinkBytes));
      case ENRICHED -> document.adding(spec.into(), prediction);
      case MASKED ->
          document.replacing(
              spec.fields().textPath(), SpanMasker.mask(request.getText(), answer, spec.keep()));
      case EXAMPLES -> throw new IllegalStateException("a feed of examples tags nothing");
    };
  }
}
