package io.tagstream.streams.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.PredictedSpan;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.avro.ReviewRecord;
import io.tagstream.data.Input;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.data.SpanLabel;
import io.tagstream.io.Document;
import io.tagstream.io.DocumentCodec;
import io.tagstream.io.Format;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.feedback.RequestKey;
import io.tagstream.streams.feedback.ReviewPublisher;
import io.tagstream.streams.feedback.StoredRequest;
import io.tagstream.streams.review.UncertaintySampler;
import io.tagstream.streams.tagger.ServedModels;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Makes each record of a user's topic into one for the sink, or a dead letter. */
final class PipelineProcessor implements Processor<byte[], byte[], byte[], Output> {
  /** How long a record waits for a new base; well within a transaction's timeout. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(10);

  private final PipelineSpec spec;
  private final int sinkBytes;
  private final TopologyContext topology;
  private final ServedModels models;
  private final DocumentCodec documents;
  private final UncertaintySampler sampler;
  private ProcessorContext<byte[], Output> context;
  private Outbox outbox;

  PipelineProcessor(
      PipelineSpec spec, int sinkBytes, TopologyContext topology, ServedModels models) {
    this.spec = spec;
    this.sinkBytes = sinkBytes;
    this.topology = topology;
    this.models = models;
    this.documents = new DocumentCodec(topology.registry(), spec.schema(), spec.sink());
    int tasks = topology.partitions().getOrDefault(spec.source(), 1);
    long budget =
        spec.reviews() ? (topology.whole(UncertaintySampler.BUDGET) + tasks - 1) / tasks : 0;
    this.sampler = new UncertaintySampler(topology.number(UncertaintySampler.SHARE), budget);
  }

  @Override
  public void init(ProcessorContext<byte[], Output> given) {
    context = given;
    outbox = new Outbox(given, topology);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    // A copy of a compacted topic must lose a key when the topic does.
    boolean tombstone = record.value() == null;
    if (tombstone && !spec.copies()) {
      topology.observer().skipped(spec.source());
      return;
    }
    SourceRecord source =
        SourceRecord.of(tombstone ? record.withValue(new byte[0]) : record, context);
    try {
      source.checkSize();
      if (tombstone) {
        send(record, null);
      } else if (spec.isFeed()) {
        sendExample(record);
      } else {
        tag(record, source);
      }
    } catch (Refusal refusal) {
      outbox.deadLetter(source, refusal.at("pipeline " + spec.name()), spec.model());
    }
  }

  private void sendExample(Record<byte[], byte[]> record) {
    ExampleRecord example = spec.fields().example(documents.record(record.value()));
    if (Records.forgottenId(example) == null) {
      // Refused here, the dead letter is the user's own record.
      Records.example(example);
    }
    example.setModel(spec.model());
    send(
        new Record<>(spec.model().getBytes(UTF_8), record.value(), outbox.now(), record.headers()),
        Records.EXAMPLES.encode(example, Format.JSON));
  }

  private void tag(Record<byte[], byte[]> record, SourceRecord source) {
    long start = outbox.now();
    Document document =
        spec.fields().namesInput()
            ? documents.record(record.value())
            : documents.text(record.value());
    RequestRecord request = spec.fields().request(document);
    request.setModel(spec.model());
    ServedModels.Answer answer = answer(request);
    PredictionRecord reply = answer.prediction();
    if (!reply.getStatus().equals(Predictions.OK)) {
      throw new Refusal(reply.getError());
    }
    send(record, result(document, request, answer));
    topology.observer().answered(spec.source(), reply, System.currentTimeMillis() - start);
    if (spec.reviews()
        && ReviewPublisher.isWorthALook(reply)
        && sampler.picks(reply.getConfidence(), start)) {
      sendForReview(source, request, reply);
    }
  }

  private ServedModels.Answer answer(RequestRecord request) {
    Instant deadline = Instant.now().plus(MAX_WAIT);
    while (true) {
      ServedModels.Answer answer = models.answerWithLabels(spec.model(), request);
      // The only error that is no refusal: the model exists, and a whole version has yet to come.
      if (!answer.prediction().getStatus().equals(Predictions.ERROR)) {
        return answer;
      }
      models.awaitAvailable(spec.model(), deadline);
    }
  }

  private byte[] result(Document document, RequestRecord request, ServedModels.Answer answer) {
    PredictionRecord reply = answer.prediction();
    return switch (spec.writes()) {
      case ENRICHED -> document.adding(spec.into(), reply);
      case MASKED ->
          document.replacing(spec.fields().textPath(), masked(request.getText(), answer));
      default ->
          topology.framed(
              spec.sink(),
              reply.getSchema(),
              Predictions.CODEC.encode(reply, topology.format(), sinkBytes));
    };
  }

  private String masked(String text, ServedModels.Answer answer) {
    PredictionRecord reply = answer.prediction();
    if (reply.getTags() != null || !marksSpans(answer.modelLabels())) {
      throw new Refusal(
          "model "
              + spec.model()
              + " cannot mask: it needs span labels, such as B-NAME, and no others but O");
    }
    StringBuilder masked = new StringBuilder();
    int[] codePoints = text.codePoints().toArray();
    int at = 0;
    for (PredictedSpan span : reply.getSpans()) {
      if (!spec.keep().contains(span.getLabel())) {
        masked.append(new String(codePoints, at, span.getStart() - at));
        masked.append('[').append(span.getLabel()).append(']');
        at = span.getEnd();
      }
    }
    return masked.append(new String(codePoints, at, codePoints.length - at)).toString();
  }

  /** What any other label found would be left in the clear. */
  private static boolean marksSpans(List<String> labels) {
    return SpanLabel.markSpans(labels)
        && labels.stream()
            .allMatch(
                label -> label.equals(SpanLabel.OUTSIDE_LABEL) || !SpanLabel.of(label).isOutside());
  }

  private void send(Record<byte[], byte[]> template, byte @Nullable [] value) {
    if (!Outbox.fits(template.key(), value, template.headers(), sinkBytes)) {
      throw new Refusal("the result is too large for topic " + spec.sink());
    }
    context.forward(template.withValue(new Output(null, value)));
  }

  private void sendForReview(SourceRecord source, RequestRecord request, PredictionRecord reply) {
    String id = request.getId();
    if (id == null || id.length() > Limits.ID_CHARS) {
      id = spec.name() + "-" + source.partition() + "-" + source.offset();
    }
    Input input = new StoredRequest(Records.request(request), reply).taggedInput();
    ReviewRecord review = ReviewPublisher.review(new RequestKey(spec.model(), id), input, reply);
    outbox.offer(
        Topic.REVIEW,
        spec.model().getBytes(UTF_8),
        Protocol.REVIEWS.encode(review, topology.format()),
        new RecordHeaders().add(Protocol.PIPELINE_HEADER, spec.name().getBytes(UTF_8)));
  }
}
