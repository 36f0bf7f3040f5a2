package io.tagstream.streams.learner;

import io.tagstream.avro.internal.Ledger;
import io.tagstream.avro.internal.Version;
import io.tagstream.data.Refusal;
import io.tagstream.model.training.Model;
import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.learner.ModelStore.Shelf;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Makes a model's versions: each is scored, published or held back, and noted in the history. */
final class VersionPublisher {
  private final Clerk clerk;
  private final Ledger ledger;
  private final ModelHistory history;
  private final WeightsWriter publisher;
  private final @Nullable ValidationGate gate;

  VersionPublisher(Clerk clerk, ModelHistory history, @Nullable ValidationGate gate) {
    this.clerk = clerk;
    this.ledger = clerk.ledger;
    this.history = history;
    this.publisher = new WeightsWriter(clerk);
    this.gate = gate;
  }

  /** For a model that the taggers may not hold as it is. */
  void startOver() {
    publisher.startOver();
  }

  boolean hasBaseAfter(long version) {
    return publisher.hasBaseAfter(Math.min(version, ledger.getServed()));
  }

  /** The learner's own model is held back, so the served one is rebuilt from the history. */
  void republishServed() {
    publisher.republish(history.rebuild(history.find(ledger.getServed())));
  }

  boolean isHolding() {
    return ledger.getServed() != ledger.getVersion();
  }

  /**
   * Makes the next version, and leaves it to be filed.
   *
   * @param chosen whether the operator chose this model; it then passes the gate, and sets the bar
   */
  void make(
      Model model, long position, String cause, boolean chosen, PrequentialEvaluator monitor) {
    boolean wasHolding = ledger.getServed() > 0 && isHolding();
    Double score = gate == null ? null : gate.f1(model);
    double best = chosen || gate == null ? 0 : best(gate, wasHolding);
    if (gate != null
        && score != null
        && gate.holdsBack(model, score, best, monitor.isUnsettled())) {
      publisher.hold(model);
    } else {
      publisher.publish(model);
    }
    if (isHolding() && !wasHolding) {
      String scores =
          String.format(Locale.ROOT, "%.4f or about to fall, against a best of %.4f", score, best);
      monitor.tell(
          "held",
          model.examples(),
          "the gate holds back version "
              + ledger.getVersion()
              + ", whose F1 on the trusted examples is "
              + scores
              + "; version "
              + ledger.getServed()
              + " is served");
    } else if (wasHolding && !isHolding()) {
      monitor.tell(
          "released",
          model.examples(),
          "version " + ledger.getVersion() + " is served, and none is held back");
    }
    ledger.setTrustedFile(gate == null ? 0 : gate.fingerprint());
    ledger.setBestTrusted(score == null ? 0 : Math.max(best, score));
    ledger.setPosition(position);
    history.note(
        new Version(
            ledger.getVersion(),
            clerk.now(),
            model.examples(),
            monitor.score(),
            score,
            isHolding(),
            cause,
            position));
  }

  /** Scores on other examples do not compare, so the bar starts afresh from what is served. */
  private double best(ValidationGate trusted, boolean holding) {
    if (trusted.fingerprint() == ledger.getTrustedFile()) {
      return ledger.getBestTrusted();
    }
    try {
      return holding ? trusted.f1(history.rebuild(history.find(ledger.getServed()))) : 0;
    } catch (Refusal damaged) {
      return ledger.getBestTrusted();
    }
  }

  /** Makes the version that says that there is no model, and leaves it to be filed. */
  void delete(long position) {
    publisher.delete();
    ledger.setPosition(position);
    history.close();
  }

  /** Frees what the last version has made needless. */
  void sweep() {
    publisher.sweep();
    history.sweep();
  }

  /** The same, and what a crash may have left of a snapshot. */
  void sweepAll() {
    sweep();
    clerk.dropFrom(Shelf.SNAPSHOT, ledger.getNextSnapshotPart());
    clerk.file();
  }
}
