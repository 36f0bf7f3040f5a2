package io.tagstream.streams;

import io.tagstream.avro.internal.Ledger;
import io.tagstream.avro.internal.WeightsPart;
import io.tagstream.model.Model;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/**
 * Writes a model's versions to the weights topic: a base, then changes. Once the changes outweigh
 * the base it writes a new base and tombstones all before, so that the topic stays bounded.
 */
final class Publisher {
  private static final long MIN_CHANGE_BYTES = 1 << 20;

  private final String name;
  private final Outbox outbox;

  /** Bytes of changes that may follow before the next base. */
  private long allowance;

  Publisher(String name, Outbox outbox) {
    this.name = name;
    this.outbox = outbox;
  }

  /** Keys sort in the order written, within a model. */
  static String key(String model, long part) {
    return model + "/" + HexFormat.of().toHexDigits(part);
  }

  /** Makes the next version a base, as the first one of each publisher is. */
  void startOver() {
    allowance = 0;
  }

  /** Publishes the next version, and notes it in the ledger. */
  void publish(Model model, Ledger ledger) {
    boolean base = allowance <= 0;
    long version = ledger.getVersion() + 1;
    long first = ledger.getNextPart();
    Parts.Written written =
        Parts.write(
            out -> model.publish(out, base),
            (index, part, last) ->
                outbox.send(
                    Topic.WEIGHTS,
                    key(name, first + index),
                    Protocol.WEIGHTS.encode(
                        new WeightsPart(version, base, index, last, ByteBuffer.wrap(part)))));
    if (base) {
      for (long part = ledger.getFirstPart(); part < first; part++) {
        outbox.send(Topic.WEIGHTS, key(name, part), null);
      }
      ledger.setFirstPart(first);
    }
    allowance =
        base ? Math.max(MIN_CHANGE_BYTES, 2 * written.bytes()) : allowance - written.bytes();
    ledger.setVersion(version);
    ledger.setNextPart(first + written.parts());
  }
}
