package io.tagstream.streams;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.MetricRecord;
import io.tagstream.avro.internal.Ledger;
import io.tagstream.avro.internal.Routed;
import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.eval.Counts;
import io.tagstream.eval.Scores;
import io.tagstream.io.Format;
import io.tagstream.io.Records;
import io.tagstream.model.Model;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A model in the task that owns it. It learns on the heap, and journals each record in the same
 * transaction, so that the snapshot and the journal always rebuild it bit for bit.
 */
final class OwnedModel {
  private static final Logger LOG = LoggerFactory.getLogger(OwnedModel.class);
  private static final int MAX_WINDOW = 500;

  // A snapshot costs by its size, so it waits for a journal in proportion.
  private static final long MIN_JOURNAL_BYTES = 256 << 10;
  private static final int SNAPSHOT_TO_JOURNAL = 2;

  private final String name;
  private final ModelStore store;
  private final Outbox outbox;
  private final Format format;
  private final Publisher publisher;
  private final Ledger ledger;
  private Model model;
  private Scores window = new Scores();
  private long journalEnd;
  private long journalBytes;
  private boolean needsSnapshot;

  private OwnedModel(
      String name, Model model, Ledger ledger, ModelStore store, Outbox outbox, Format format) {
    this.name = name;
    this.model = model;
    this.ledger = ledger;
    this.store = store;
    this.outbox = outbox;
    this.format = format;
    this.publisher = new Publisher(name, outbox);
    this.journalEnd = ledger.getJournalStart();
    this.needsSnapshot = ledger.getSnapshotParts() == 0;
  }

  /** A new model, which must be flushed within the transaction that first changes it. */
  static OwnedModel create(
      String name, Model model, ModelStore store, Outbox outbox, Format format) {
    return new OwnedModel(name, model, new Ledger(), store, outbox, format);
  }

  static OwnedModel restore(String name, ModelStore store, Outbox outbox, Format format) {
    Ledger ledger = store.readLedger();
    OwnedModel owned =
        new OwnedModel(name, store.readSnapshot(ledger), ledger, store, outbox, format);
    for (byte[] entry = store.readJournal(owned.journalEnd);
        entry != null;
        entry = store.readJournal(owned.journalEnd)) {
      try {
        owned.apply(Protocol.ROUTED.decode(entry));
      } catch (Refusal refusal) {
        LOG.warn(
            "Model {}: a record that an earlier release learned is skipped: {}",
            name,
            refusal.reason());
      }
      owned.journalEnd++;
      owned.journalBytes += entry.length;
    }
    return owned;
  }

  Model model() {
    return model;
  }

  long version() {
    return ledger.getVersion();
  }

  /** Learns an example or changes settings, and journals it; or refuses it and changes nothing. */
  void accept(Routed routed, byte[] encoded) {
    apply(routed);
    store.writeJournal(journalEnd++, encoded);
    journalBytes += encoded.length;
    if (window.sequences() >= MAX_WINDOW) {
      report();
      store.writeLedger(ledger);
    }
  }

  private void apply(Routed routed) {
    byte[] value = Protocol.bytes(routed.getValue());
    if (routed.getCommand()) {
      model = model.configured(Protocol.readCommand(value).getSettings());
      publisher.startOver();
      return;
    }
    ExampleRecord record = Records.EXAMPLES.decode(value);
    String forgotten = Records.forgottenId(record);
    if (forgotten != null) {
      model.forget(forgotten);
      return;
    }
    Example example = Records.example(record);
    if (journalEnd < ledger.getReported()) {
      model.learn(example);
    } else {
      window.add(example, model.predictAndLearn(example));
    }
  }

  /** Takes another model in this one's place. It must be flushed within the transaction. */
  void replace(Model other) {
    report();
    model = other;
    publisher.startOver();
    needsSnapshot = true;
  }

  /** Reports the scores so far, publishes a version, and takes a snapshot if one is due. */
  void flush() {
    report();
    publisher.publish(model, ledger);
    if (needsSnapshot
        || journalBytes
            >= Math.max(MIN_JOURNAL_BYTES, ledger.getSnapshotBytes() / SNAPSHOT_TO_JOURNAL)) {
      store.writeSnapshot(model, ledger, journalEnd);
      journalBytes = 0;
      needsSnapshot = false;
    }
    store.writeLedger(ledger);
  }

  private void report() {
    if (window.sequences() > 0) {
      Counts total = window.total();
      MetricRecord metric =
          new MetricRecord(
              name,
              outbox.now(),
              model.examples(),
              (int) window.sequences(),
              window.items(),
              window.correctItems(),
              total.gold(),
              total.found(),
              total.correct(),
              window.accuracy(),
              total.precision(),
              total.recall(),
              total.f1());
      outbox.send(Topic.METRICS, name, Protocol.METRICS.encode(metric, format));
      window = new Scores();
    }
    ledger.setReported(journalEnd);
  }
}
