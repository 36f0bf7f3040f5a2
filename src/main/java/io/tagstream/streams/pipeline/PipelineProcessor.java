package io.tagstream.streams.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.avro.ReviewRecord;
import io.tagstream.data.Input;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.io.Document;
import io.tagstream.io.DocumentCodec;
import io.tagstream.io.Format;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.io.UnlabelledRecords;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.review.ReviewRecords;
import io.tagstream.streams.review.UncertaintySampler;
import io.tagstream.streams.tagger.ServedModels;
import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Turns each record of a user's topic into one for the sink, or into a dead letter. */
final class PipelineProcessor implements Processor<byte[], byte[], byte[], Output> {
  /** How long a record waits for an unavailable model; well within a transaction's timeout. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(10);

  private final PipelineSpec spec;
  private final int sinkBytes;
  private final TopologyContext topology;
  private final ServedModels models;
  private final DocumentCodec documents;
  private final PipelineOutput output;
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
    this.output = new PipelineOutput(spec, sinkBytes, topology);
    int tasks = topology.partitions().getOrDefault(spec.source(), 1);
    long budget =
        spec.reviews() ? (topology.integer(UncertaintySampler.BUDGET) + tasks - 1) / tasks : 0;
    this.sampler = new UncertaintySampler(topology.number(UncertaintySampler.SHARE), budget);
  }

  @Override
  public void init(ProcessorContext<byte[], Output> given) {
    context = given;
    outbox = new Outbox(given, topology);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    // A copy of a compacted topic needs its tombstones too.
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
    if (UnlabelledRecords.isUnlabelled(example)) {
      UnlabelledRecords.sequences(example);
    } else if (Records.forgottenId(example) == null) {
      // Validated here and not by the learner, so that a dead letter holds the user's own record.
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
    send(record, output.encode(document, request, answer));
    topology.observer().answered(spec.source(), reply, System.currentTimeMillis() - start);
    if (spec.reviews()
        && ReviewRecords.isReviewable(reply)
        && sampler.picks(reply.getConfidence(), start)) {
      sendForReview(source, request, reply);
    }
  }

  private ServedModels.Answer answer(RequestRecord request) {
    Instant deadline = Instant.now().plus(MAX_WAIT);
    while (true) {
      ServedModels.Answer answer = models.answerWithLabels(spec.model(), request);
      // An invalid request throws, so an error here means that the model exists but is not loaded
      // yet.
      if (!answer.prediction().getStatus().equals(Predictions.ERROR)) {
        return answer;
      }
      models.awaitAvailable(spec.model(), deadline);
    }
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
    Input input = Predictions.taggedInput(Records.request(request), reply);
    ReviewRecord review = ReviewRecords.of(spec.model(), id, input, reply);
    outbox.offer(
        Topic.REVIEW,
        spec.model().getBytes(UTF_8),
        Protocol.REVIEWS.encode(review, topology.format()),
        new RecordHeaders().add(Protocol.PIPELINE_HEADER, spec.name().getBytes(UTF_8)));
  }
}
