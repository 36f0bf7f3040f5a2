package io.tagstream.streams.learner;

import io.tagstream.avro.internal.Ledger;
import io.tagstream.avro.internal.VersionKind;
import io.tagstream.avro.internal.WeightsPart;
import io.tagstream.model.training.Model;
import io.tagstream.streams.common.Parts;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a model's versions to the weights topic: a base, then changes. Once the changes outweigh
 * the base it writes a new base and tombstones all before, so that the topic stays bounded.
 */
final class WeightsWriter {
  private static final long MIN_CHANGE_BYTES = 1 << 20;

  /** The key of a model's last notice, which sorts after its parts. */
  private static final long NOTICE = -1;

  private final Clerk clerk;
  private final Ledger ledger;

  /** Bytes of changes that may follow before the next base. */
  private long allowance;

  /** A tagger that lacks a version up to this one has been sent a base since. */
  private long baseCovers;

  WeightsWriter(Clerk clerk) {
    this.clerk = clerk;
    this.ledger = clerk.ledger;
  }

  /** Makes the next version a base, as the first one of each publisher is. */
  void startOver() {
    allowance = 0;
  }

  /**
   * Publishes the next version, over any number of transactions. Its last part is left to be filed
   * with whatever else makes it count.
   */
  void publish(Model model) {
    boolean base = allowance <= 0 || !model.tracksChanges();
    long version = ledger.getVersion() + 1;
    long first = ledger.getNextPart();
    Parts.Written written = write(model, version, base);
    baseCovers = base ? version - 1 : baseCovers;
    allowance =
        base ? Math.max(MIN_CHANGE_BYTES, 2 * written.bytes()) : allowance - written.bytes();
    ledger.setBasePart(base ? first : ledger.getBasePart());
    ledger.setVersion(version);
    ledger.setServed(version);
    ledger.setServedExamples(model.examples());
  }

  boolean hasBaseAfter(long version) {
    return version <= baseCovers;
  }

  /**
   * Publishes the served version again, as a base. Taggers that hold it pass over these parts, so
   * the earlier ones keep their place on the topic.
   */
  void republish(Model served) {
    write(served, ledger.getServed(), true);
    baseCovers = ledger.getServed();
  }

  private Parts.Written write(Model model, long version, boolean base) {
    long first = ledger.getNextPart();
    VersionKind kind = base ? VersionKind.BASE : VersionKind.CHANGES;
    return Parts.write(
        out -> model.publish(out, base),
        (index, part, last) -> {
          send(first + index, new WeightsPart(version, kind, index, last, ByteBuffer.wrap(part)));
          ledger.setNextPart(first + index + 1);
          if (!last) {
            clerk.file();
          }
        });
  }

  /** Tells the taggers of a version that they are not to serve. */
  void hold(Model model) {
    model.stopTrackingChanges();
    notice(VersionKind.HELD);
  }

  void delete() {
    notice(VersionKind.DELETED);
    ledger.setDeleted(ledger.getVersion());
    ledger.setServed(0);
    ledger.setBasePart(ledger.getNextPart());
  }

  private void notice(VersionKind kind) {
    ledger.setVersion(ledger.getVersion() + 1);
    send(NOTICE, new WeightsPart(ledger.getVersion(), kind, 0, true, ByteBuffer.allocate(0)));
  }

  /** Tombstones the parts that no tagger needs any more. */
  void sweep() {
    if (ledger.getFirstPart() < ledger.getBasePart()) {
      clerk.inBatches(
          ledger.getFirstPart(),
          ledger.getBasePart(),
          part -> {
            send(part, null);
            ledger.setFirstPart(part + 1);
          });
      clerk.file();
    }
  }

  private void send(long number, @Nullable WeightsPart part) {
    byte[] value = part == null ? null : Protocol.WEIGHTS.encode(part);
    clerk.send(
        outbox -> outbox.send(Topic.WEIGHTS, Protocol.weightsKey(clerk.model, number), value));
  }
}
