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
import io.tagstream.streams.feedback.RequestStore.Kind;
import io.tagstream.streams.review.ReviewRecords;
import io.tagstream.streams.review.UncertaintySampler;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.state.KeyValueStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Picks predictions for review within one task, and publishes each together with its input. */
final class ReviewPublisher {

  private static final Logger LOG = LoggerFactory.getLogger(ReviewPublisher.class);
  private static final Codec<ReviewSpending> SPENDING = new Codec<>(ReviewSpending::new);
  private static final String SPENDING_KEY = "review-spending/";

  private final TopologyContext topology;
  private final long budget;
  private final KeyValueStore<String, byte[]> store;
  private final RequestStore requests;
  private final Outbox outbox;
  private final Map<String, UncertaintySampler> samplers = new HashMap<>();

  ReviewPublisher(
      TopologyContext topology,
      long budget,
      KeyValueStore<String, byte[]> store,
      RequestStore requests,
      Outbox outbox) {
    this.topology = topology;
    this.budget = budget;
    this.store = store;
    this.requests = requests;
    this.outbox = outbox;
  }

  /** Offers the sampler a prediction that has just been stored. */
  void offer(RequestKey key, byte[] prediction) {
    if (picks(key.model(), Predictions.CODEC.decode(prediction))) {
      requests.mark(Kind.PICKED, key);
    }
    publishIfReady(key);
  }

  /** The same for a request without an id, which is stored only if its prediction is picked. */
  void offerWithoutId(RequestKey key, byte[] value) {
    PredictionRecord prediction = Predictions.CODEC.decode(value);
    if (picks(key.model(), prediction)) {
      RequestRecord request = new RequestRecord();
      request.setTokens(prediction.getTokens());
      requests.put(Kind.REQUEST, key, Records.REQUESTS.encode(request));
      requests.put(Kind.PREDICTION, key, value);
      requests.mark(Kind.PICKED, key);
      publishIfReady(key);
    }
  }

  /** Publishes a picked prediction if its request has arrived too. */
  void publishIfReady(RequestKey key) {
    try {
      StoredRequest stored = requests.has(Kind.PICKED, key) ? requests.request(key) : null;
      PredictionRecord prediction = stored == null ? null : stored.prediction();
      if (stored != null && prediction != null && ReviewRecords.isComplete(prediction)) {
        requests.remove(Kind.PICKED, key);
        publish(key, stored.request().input(), prediction);
      }
    } catch (Refusal refusal) {
      LOG.warn("Left {} out of review: {}", key, refusal.reason());
    }
  }

  private void publish(RequestKey key, Input input, PredictionRecord prediction) {
    ReviewRecord review = ReviewRecords.of(key.model(), key.id(), input, prediction);
    byte[] value = Protocol.REVIEWS.encode(review, topology.format());
    if (!outbox.offer(Topic.REVIEW, key.model().getBytes(UTF_8), value, new RecordHeaders())) {
      throw new Refusal("it is too large for the review topic");
    }
  }

  private boolean picks(String model, PredictionRecord prediction) {
    if (!ReviewRecords.isReviewable(prediction)) {
      return false;
    }
    UncertaintySampler sampler = samplers.computeIfAbsent(model, this::restoreSampler);
    boolean picked = sampler.picks(prediction.getConfidence(), outbox.now());
    if (picked) {
      // Stored, so that a restart does not refill the budget.
      store.put(
          SPENDING_KEY + model, SPENDING.encode(new ReviewSpending(sampler.spent(), outbox.now())));
    }
    return picked;
  }

  private UncertaintySampler restoreSampler(String model) {
    UncertaintySampler sampler =
        new UncertaintySampler(
            topology.number(UncertaintySampler.SHARE),
            budget,
            topology.number(UncertaintySampler.BELOW));
    byte[] stored = store.get(SPENDING_KEY + model);
    if (stored != null) {
      ReviewSpending spending = SPENDING.decodeAvro(stored);
      sampler.restore(spending.getSpent(), spending.getTime());
    }
    return sampler;
  }
}
