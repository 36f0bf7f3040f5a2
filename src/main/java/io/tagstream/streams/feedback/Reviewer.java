package io.tagstream.streams.feedback;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.avro.ReviewRecord;
import io.tagstream.avro.internal.ReviewSpending;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import io.tagstream.io.Codec;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.feedback.RequestStore.Fact;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.state.KeyValueStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the picked predictions of one task on the review topic, each with its input. */
public final class Reviewer {

  private static final Logger LOG = LoggerFactory.getLogger(Reviewer.class);
  private static final Codec<ReviewSpending> SPENDING = new Codec<>(ReviewSpending::new);
  private static final String SPENDING_KEY = "review-spending/";

  private final TopologyContext wiring;
  private final long budget;
  private final KeyValueStore<String, byte[]> store;
  private final RequestStore memory;
  private final Outbox outbox;
  private final Map<String, ReviewPicker> pickers = new HashMap<>();

  Reviewer(
      TopologyContext wiring,
      long budget,
      KeyValueStore<String, byte[]> store,
      RequestStore memory,
      Outbox outbox) {
    this.wiring = wiring;
    this.budget = budget;
    this.store = store;
    this.memory = memory;
    this.outbox = outbox;
  }

  /** Takes a prediction that has just been remembered. */
  void consider(RequestName name, byte[] prediction) {
    if (picks(name.model(), Predictions.CODEC.decode(prediction))) {
      memory.mark(Fact.PICKED, name);
    }
    resume(name);
  }

  /** Takes the prediction of a request without an id, and remembers it only if it is picked. */
  void considerUnnamed(RequestName name, byte[] value) {
    PredictionRecord prediction = Predictions.CODEC.decode(value);
    if (picks(name.model(), prediction)) {
      RequestRecord request = new RequestRecord();
      request.setTokens(prediction.getTokens());
      memory.put(Fact.REQUEST, name, Records.REQUESTS.encode(request));
      memory.put(Fact.PREDICTION, name, value);
      memory.mark(Fact.PICKED, name);
      resume(name);
    }
  }

  /** Publishes a picked prediction once its request is there too. */
  void resume(RequestName name) {
    try {
      Exchange exchange = memory.has(Fact.PICKED, name) ? memory.exchange(name) : null;
      PredictionRecord prediction = exchange == null ? null : exchange.prediction();
      if (exchange != null && prediction != null && isWhole(prediction)) {
        memory.remove(Fact.PICKED, name);
        publish(name, exchange.request().input(), prediction);
      }
    } catch (Refusal refusal) {
      LOG.warn("Left {} out of review: {}", name, refusal.reason());
    }
  }

  public static ReviewRecord review(RequestName name, Input input, PredictionRecord prediction) {
    RequestRecord request = Records.record(input);
    return new ReviewRecord(
        name.id(),
        name.model(),
        prediction.getVersion(),
        prediction.getConfidence(),
        request.getText(),
        prediction.getTokens(),
        request.getColumns(),
        request.getFeatures(),
        request.getContext(),
        prediction.getLabels(),
        prediction.getSpans(),
        request.getEdges(),
        prediction.getTags());
  }

  private void publish(RequestName name, Input input, PredictionRecord prediction) {
    byte[] value = Protocol.REVIEWS.encode(review(name, input, prediction), wiring.format());
    if (!outbox.offer(Topic.REVIEW, name.model().getBytes(UTF_8), value, new RecordHeaders())) {
      throw new Refusal("it is too large for the review topic");
    }
  }

  private static boolean isWhole(PredictionRecord prediction) {
    return prediction.getVersion() != null
        && prediction.getConfidence() != null
        && prediction.getTokens() != null
        && prediction.getLabels() != null;
  }

  public static boolean isWorthALook(PredictionRecord prediction) {
    return isWhole(prediction)
        && (!prediction.getLabels().isEmpty() || prediction.getTags() != null);
  }

  private boolean picks(String model, PredictionRecord prediction) {
    if (!isWorthALook(prediction)) {
      return false;
    }
    ReviewPicker picker = pickers.computeIfAbsent(model, this::picker);
    boolean picked = picker.picks(prediction.getConfidence(), outbox.now());
    if (picked) {
      // Or each restart would bring a fresh budget.
      store.put(
          SPENDING_KEY + model, SPENDING.encode(new ReviewSpending(picker.spent(), outbox.now())));
    }
    return picked;
  }

  private ReviewPicker picker(String model) {
    ReviewPicker picker = new ReviewPicker(wiring.number(ReviewPicker.SHARE), budget);
    byte[] stored = store.get(SPENDING_KEY + model);
    if (stored != null) {
      ReviewSpending spending = SPENDING.decodeAvro(stored);
      picker.restore(spending.getSpent(), spending.getTime());
    }
    return picker;
  }
}
