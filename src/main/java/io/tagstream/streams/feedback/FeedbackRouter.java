package io.tagstream.streams.feedback;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.FeedbackRecord;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.avro.ReviewRecord;
import io.tagstream.avro.internal.Mention;
import io.tagstream.avro.internal.MentionKind;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.io.Codec;
import io.tagstream.io.Format;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends requests, predictions and feedback to the task that remembers their model and id. */
final class FeedbackRouter implements Processor<byte[], byte[], byte[], Output> {
  static final Codec<Mention> MENTIONS = new Codec<>(Mention::new);

  private static final Logger LOG = LoggerFactory.getLogger(FeedbackRouter.class);

  private static final Set<String> EXTRAS =
      Set.of("alternatives", "samples", "marginals", "explanations");

  private final TopologyContext wiring;
  private final boolean remembers;
  private final boolean reviews;
  private final Map<String, Long> progressTold = new HashMap<>();
  private ProcessorContext<byte[], Output> context;
  private Outbox outbox;

  FeedbackRouter(TopologyContext wiring) {
    this.wiring = wiring;
    this.remembers = !wiring.duration(FeedbackTopology.RETENTION).isZero();
    this.reviews = wiring.whole(ReviewPicker.BUDGET) > 0;
  }

  @Override
  public void init(ProcessorContext<byte[], Output> given) {
    context = given;
    outbox = new Outbox(given, wiring);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    boolean feedback =
        context.recordMetadata().orElseThrow().topic().equals(wiring.name(Topic.FEEDBACK));
    if (record.value() == null) {
      // The tagger counts null requests.
      if (feedback) {
        wiring.observer().skipped(wiring.name(Topic.FEEDBACK));
      }
    } else if (feedback) {
      routeFeedback(SourceRecord.of(record, context));
    } else if (remembers) {
      SourceRecord origin = SourceRecord.of(record, context);
      if (!origin.topic().equals(wiring.name(Topic.REVIEW))
          || origin.headers().lastHeader(Protocol.PIPELINE_HEADER) != null) {
        tellProgress(origin, record.timestamp());
        routeExchange(origin);
      }
    }
  }

  private void routeFeedback(SourceRecord given) {
    try {
      SourceRecord origin = given.unframed(wiring);
      FeedbackRecord record = Records.FEEDBACK.decode(origin.plain());
      if (record.getKey() != null) {
        // The events application takes these.
        return;
      }
      origin.checkSize();
      Feedback feedback = new Feedback(record);
      if (!remembers && !feedback.forgets()) {
        throw new Refusal("requests are not remembered, as the setting feedback-retention is 0");
      }
      send(
          feedback.name().key(),
          MentionKind.FEEDBACK,
          Protocol.ROUTED.encode(origin.routed(false)));
    } catch (Refusal refusal) {
      outbox.deadLetter(given, refusal);
    }
  }

  private void routeExchange(SourceRecord origin) {
    try {
      if (origin.topic().equals(wiring.name(Topic.REQUESTS))) {
        routeRequest(origin.unframed(wiring));
      } else if (origin.topic().equals(wiring.name(Topic.REVIEW))) {
        routeReview(origin.unframed(wiring));
      } else {
        routePrediction(origin.unframed(wiring));
      }
    } catch (Refusal refusal) {
      LOG.debug("Not remembered; the tagger answers for bad requests: {}", refusal.reason());
    }
  }

  private void tellProgress(SourceRecord origin, long written) {
    Long told = progressTold.get(origin.topic());
    if (told == null || outbox.now() - told >= ReadWatermark.TOLD_EVERY_MS) {
      progressTold.put(origin.topic(), outbox.now());
      ByteBuffer partition =
          ByteBuffer.wrap((origin.topic() + "/" + origin.partition()).getBytes(UTF_8));
      send("", new Mention(MentionKind.PROGRESS, written, partition));
    }
  }

  private void routeRequest(SourceRecord origin) {
    origin.checkSize();
    String id = Records.REQUESTS.readStringField(origin.plain(), "id");
    if (id != null) {
      send(
          RequestName.of(Records.REQUESTS.readStringField(origin.plain(), "model"), id).key(),
          MentionKind.REQUEST,
          origin.plain());
    }
  }

  private void routePrediction(SourceRecord origin) {
    PredictionRecord prediction =
        Predictions.CODEC.decode(origin.plain(), field -> !EXTRAS.contains(field));
    String id = prediction.getId();
    MentionKind kind = MentionKind.PREDICTION;
    if (id == null) {
      // Its request cannot be found, so its own tokens must stand for the input.
      if (!reviews || prediction.getTokens() == null || prediction.getTokens().isEmpty()) {
        return;
      }
      id = "review-" + origin.partition() + "-" + origin.offset();
      kind = MentionKind.UNNAMED_PREDICTION;
    }
    send(RequestName.of(prediction.getModel(), id).key(), kind, abridged(prediction));
  }

  /** A pipeline's records pass no requests topic, so its picks are remembered from their review. */
  private void routeReview(SourceRecord origin) {
    origin.checkSize();
    ReviewRecord review = Protocol.REVIEWS.decode(origin.plain());
    String key = RequestName.of(review.getModel(), review.getId()).key();
    RequestRecord request = sharedFields(review, new RequestRecord());
    request.setTokens(review.getTokens().isEmpty() ? null : review.getTokens());
    PredictionRecord prediction = sharedFields(review, new PredictionRecord());
    prediction.setStatus(Predictions.OK);
    send(key, MentionKind.REQUEST, Records.REQUESTS.encode(request));
    send(key, MentionKind.REVIEWED_PREDICTION, abridged(prediction));
  }

  private static <T extends SpecificRecordBase> T sharedFields(ReviewRecord from, T to) {
    to.getSchema().getFields().stream()
        .map(Schema.Field::name)
        .filter(from::hasField)
        .forEach(name -> to.put(name, from.get(name)));
    return to;
  }

  private static byte[] abridged(PredictionRecord prediction) {
    EXTRAS.forEach(field -> prediction.put(field, null));
    try {
      return Predictions.CODEC.encode(prediction, Format.AVRO, Limits.RECORD_BYTES);
    } catch (Refusal tooLarge) {
      return Predictions.CODEC.encode(
          Predictions.failed(Predictions.ERROR, "it is too large to remember"));
    }
  }

  private void send(String key, MentionKind kind, byte[] value) {
    send(key, new Mention(kind, 0L, ByteBuffer.wrap(value)));
  }

  private void send(String key, Mention mention) {
    context.forward(
        new Record<>(
            key.getBytes(UTF_8),
            new Output(null, MENTIONS.encode(mention)),
            outbox.now(),
            new RecordHeaders()));
  }
}
