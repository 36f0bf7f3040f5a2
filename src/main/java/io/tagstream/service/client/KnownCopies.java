package io.tagstream.service.client;

import static java.util.Objects.requireNonNull;

import io.tagstream.avro.internal.KnownExamples;
import io.tagstream.data.Hashing;
import io.tagstream.streams.common.Commands;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.examples.ExampleCommands;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds which of one sender's examples their models keep already. If a model has an example twice,
 * two copies of it are known and a third is not, so that sending the rest of a file ends as sending
 * it once would.
 */
final class KnownCopies {
  static final int BATCH = ExampleCommands.MAX_HASHES;

  private final ModelAdminClient admin;
  private final long sender;

  /** By model and hash, the copies that earlier examples have been matched with. */
  private final Map<String, Map<Long, Integer>> matched = new HashMap<>();

  KnownCopies(ModelAdminClient admin, String sender) {
    this.admin = admin;
    this.sender = Hashing.of(sender);
  }

  /** Which of a model's next examples are known, for at most a {@link #BATCH} of their hashes. */
  BitSet find(String model, List<Long> hashes) {
    Map<Long, Integer> used = matched.computeIfAbsent(model, unused -> new HashMap<>());
    Map<Long, Integer> wanted = new LinkedHashMap<>();
    hashes.forEach(
        hash -> wanted.put(hash, wanted.getOrDefault(hash, used.getOrDefault(hash, 0)) + 1));
    KnownExamples question =
        new KnownExamples(sender, List.copyOf(wanted.keySet()), List.copyOf(wanted.values()));
    Iterator<Integer> copies =
        Protocol.KNOWN
            .decodeAvro(admin.receive(admin.ask(Commands.known(model, question))))
            .getCopies()
            .iterator();
    wanted.replaceAll((hash, count) -> copies.next());
    BitSet known = new BitSet();
    for (int i = 0; i < hashes.size(); i++) {
      if (used.getOrDefault(hashes.get(i), 0) < requireNonNull(wanted.get(hashes.get(i)))) {
        used.merge(hashes.get(i), 1, Integer::sum);
        known.set(i);
      }
    }
    return known;
  }
}
