package io.tagstream.streams.learner;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.Confusion;
import io.tagstream.avro.LabelCounts;
import io.tagstream.avro.MetricRecord;
import io.tagstream.avro.internal.Ledger;
import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.eval.Confusions;
import io.tagstream.eval.Counts;
import io.tagstream.eval.DriftDetector;
import io.tagstream.eval.Evaluation;
import io.tagstream.io.Binary;
import io.tagstream.model.training.Model;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Scores a model on what it is about to learn, and tells the metrics topic. */
final class PrequentialEvaluator {
  private static final Logger LOG = LoggerFactory.getLogger(PrequentialEvaluator.class);
  private static final int MAX_WINDOW = 500;
  private static final int MAX_LABELS = 100;
  private static final int MAX_CONFUSIONS = 20;

  /** Examples over which the running score fades. */
  private static final double MEMORY = 200;

  private final Clerk clerk;
  private final Ledger ledger;
  private final Map<Optional<String>, Window> bySource = new LinkedHashMap<>();
  private DriftDetector detector;
  private DriftDetector.@Nullable Alarm alarm;
  private int size;

  private record Window(Evaluation scores, Confusions confusions) {}

  /** Goes on from the ledger's last report. */
  PrequentialEvaluator(Clerk clerk) {
    this.clerk = clerk;
    this.ledger = clerk.ledger;
    ByteBuffer stored = ledger.getDetector();
    this.detector =
        stored == null
            ? new DriftDetector()
            : Binary.read(Protocol.bytes(stored), DriftDetector::read);
  }

  /** Has a model learn an example, and scores what it predicted before. */
  void teach(Model model, Example example) {
    List<String> predicted = model.predictAndLearn(example);
    alarm = detector.observe(example, predicted, model.labelShift());
    Window window =
        bySource.computeIfAbsent(
            Optional.ofNullable(example.source()),
            unused -> new Window(new Evaluation(), new Confusions()));
    window.scores.add(example, predicted);
    window.confusions.add(example, predicted);
    size++;
  }

  boolean isDue() {
    return size >= MAX_WINDOW || alarm != null;
  }

  /** Closes the window, which reaches up to a place in the journal. */
  void report(long examples, long position) {
    Counts all = Counts.NONE;
    for (Map.Entry<Optional<String>, Window> window : bySource.entrySet()) {
      MetricRecord metric = metric("score", examples, window.getValue().scores);
      addDetail(metric, window.getValue());
      metric.setSource(window.getKey().orElse(null));
      send(metric);
      all = all.plus(window.getValue().scores.total());
    }
    if (alarm != null) {
      tell(
          "drift",
          examples,
          String.format(
                  Locale.ROOT,
                  "drift: accuracy was %.3f, and is %.3f",
                  alarm.before(),
                  alarm.after())
              + (alarm.labelShift() == null ? "" : "; " + Refusal.printable(alarm.labelShift())));
      alarm = null;
    }
    ledger.setDetector(ByteBuffer.wrap(Binary.bytes(detector::write)));
    double kept = Math.exp(-size / MEMORY);
    ledger.setRecentHits(ledger.getRecentHits() * kept + 2.0 * all.correct());
    ledger.setRecentTotal(ledger.getRecentTotal() * kept + all.gold() + all.found());
    ledger.setReported(Math.max(ledger.getReported(), position));
    if (size > 0) {
      clerk.wiring.observer().scored(clerk.model, size);
    }
    bySource.clear();
    size = 0;
  }

  /** F1 on the last few hundred examples. */
  double score() {
    return ledger.getRecentTotal() == 0 ? 0 : ledger.getRecentHits() / ledger.getRecentTotal();
  }

  boolean isUnsettled() {
    return detector.mayHaveDrifted();
  }

  /** Starts afresh for another model, from its running score if that is known. */
  void restart(double score) {
    ledger.setRecentTotal(score == 0 ? 0 : 1);
    ledger.setRecentHits(score);
    ledger.setDetector(null);
    detector = new DriftDetector();
  }

  void tell(String kind, long examples, String message) {
    LOG.info("Model {}: {}", clerk.model, message);
    MetricRecord news = metric(kind, examples, new Evaluation());
    news.setVersion(ledger.getVersion());
    news.setMessage(message);
    send(news);
  }

  private MetricRecord metric(String kind, long examples, Evaluation window) {
    Counts total = window.total();
    return new MetricRecord(
        clerk.model,
        kind,
        null,
        clerk.now(),
        examples,
        (int) window.sequences(),
        window.items(),
        window.correctItems(),
        total.gold(),
        total.found(),
        total.correct(),
        window.accuracy(),
        total.precision(),
        total.recall(),
        total.f1(),
        null,
        null,
        null,
        null);
  }

  private static void addDetail(MetricRecord metric, Window window) {
    metric.setLabels(
        window.scores.byType().entrySet().stream()
            .map(
                type ->
                    new LabelCounts(
                        type.getKey(),
                        type.getValue().gold(),
                        type.getValue().found(),
                        type.getValue().correct()))
            .sorted(Comparator.comparingLong(LabelCounts::getGold).reversed())
            .limit(MAX_LABELS)
            .toList());
    metric.setConfusions(
        window.confusions.commonest(MAX_CONFUSIONS).stream()
            .map(
                pair ->
                    new Confusion(pair.getKey().gold(), pair.getKey().predicted(), pair.getValue()))
            .toList());
  }

  private void send(MetricRecord metric) {
    byte[] value = Protocol.METRICS.encode(metric, clerk.wiring.format());
    clerk.send(
        outbox ->
            outbox.offer(Topic.METRICS, clerk.model.getBytes(UTF_8), value, new RecordHeaders()));
  }
}
