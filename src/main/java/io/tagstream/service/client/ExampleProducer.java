package io.tagstream.service.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.data.Example;
import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.io.Format;
import io.tagstream.io.Records;
import io.tagstream.io.UnlabelledRecords;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Produces examples in order, keyed by their model. */
public final class ExampleProducer implements AutoCloseable {
  /** On a record that is no example, and so is not counted as one if it is refused. */
  private static final String UNLABELLED_HEADER = "tagstream.unlabelled";

  private static final int MAX_HELD_BYTES = 16 << 20;

  /** What the sender will do besides sending. */
  public enum Mode {
    /** Nothing, so no consumer is opened. */
    SEND,
    /** Call {@link #awaitLearned}. */
    AWAIT,
    /** Leave out the examples that their models keep already. It may then wait too. */
    SKIP_KNOWN
  }

  /**
   * What has been done with the valid records.
   *
   * @param sent examples
   * @param known of the examples that were sent, those that were kept already; counted by {@link
   *     #awaitLearned}
   */
  public record Tally(long sent, long forgets, long skipped, long known) {}

  /** A valid record. The hash is null unless it is an example, and the mode needs it. */
  private record Outgoing(
      String model, ExampleRecord record, byte[] value, @Nullable Long hash, String place) {}

  private final Connection connection;
  private final Mode mode;
  private final String id = UUID.randomUUID().toString();
  private final @Nullable ReplyConsumer deadLetters;

  /** The count of valid examples sent, by model. */
  private final Map<String, Long> sentByModel = new LinkedHashMap<>();

  private final Map<String, LongStream.Builder> hashesByModel = new HashMap<>();
  private @Nullable ModelAdminClient admin;
  private @Nullable KnownCopies copies;

  /** Records that wait until their models have said which they know. */
  private final List<Outgoing> held = new ArrayList<>();

  private long heldBytes;
  private final Set<String> askedModels = new HashSet<>();

  /** The ids and sources whose kept examples this sender has revised or forgotten. */
  private final Set<List<String>> changed = new HashSet<>();

  private long forgets;
  private long skipped;
  private long known;

  public ExampleProducer(Connection connection, Mode mode) {
    this.connection = connection;
    this.mode = mode;
    connection.partitions(Topic.EXAMPLES);
    this.deadLetters = mode == Mode.SEND ? null : connection.open(Topic.DEAD_LETTERS);
  }

  private ModelAdminClient admin() {
    if (admin == null) {
      admin = new ModelAdminClient(connection);
    }
    return admin;
  }

  private KnownCopies copies() {
    if (copies == null) {
      copies = new KnownCopies(admin(), id);
    }
    return copies;
  }

  /**
   * Sends an entry to the given model, or else to the entry's own. An invalid entry is sent on to
   * become a dead letter, truncated to fit the topic, and its refusal is given to the handler.
   */
  public void send(Entry entry, @Nullable String model, String place, Consumer<Refusal> refused) {
    String name = requireNonNullElse(model, ModelName.DEFAULT);
    Outgoing outgoing;
    try {
      Example example = entry.isForget() ? null : entry.example();
      ExampleRecord record =
          requireNonNullElseGet(entry.record(), () -> Records.record(requireNonNull(example)));
      name = ModelName.of(model == null ? entry.model() : model);
      record.setModel(name);
      byte[] value =
          connection.checkSize(Topic.EXAMPLES, Records.EXAMPLES.encode(record, Format.JSON));
      Long hash = example == null || mode == Mode.SEND ? null : example.contentHash();
      outgoing = new Outgoing(name, record, value, hash, place);
    } catch (Refusal refusal) {
      byte[] source = entry.rawBytes();
      send(
          name,
          Arrays.copyOf(source, Math.min(source.length, connection.maxValueBytes(Topic.EXAMPLES))),
          Map.of(Protocol.PLACE_HEADER, place, Protocol.REFUSED_HEADER, refusal.reason()));
      refused.accept(refusal.at(place));
      return;
    }
    if (mode == Mode.SKIP_KNOWN) {
      hold(outgoing);
    } else {
      send(outgoing);
    }
  }

  private void hold(Outgoing outgoing) {
    held.add(outgoing);
    heldBytes += outgoing.value.length;
    if (held.size() == KnownCopies.BATCH || heldBytes >= MAX_HELD_BYTES) {
      sendUnknown();
    }
  }

  private void sendUnknown() {
    Map<String, List<Outgoing>> byModel =
        held.stream()
            .collect(
                Collectors.groupingBy(Outgoing::model, LinkedHashMap::new, Collectors.toList()));
    held.clear();
    heldBytes = 0;
    byModel.forEach(this::sendUnknown);
  }

  private void sendUnknown(String model, List<Outgoing> records) {
    // What an earlier sender has left on the topic must be learned before it can be known.
    if (askedModels.add(model)
        && requireNonNull(admin().awaitServed(List.of(model)).get(model)).version() > 0) {
      new KeptExamples(admin(), model).state();
    }
    BitSet isKnown =
        copies()
            .find(model, records.stream().map(Outgoing::hash).filter(Objects::nonNull).toList());
    int example = 0;
    for (Outgoing outgoing : records) {
      List<String> byId = List.of(model, "id", String.valueOf(outgoing.record.getId()));
      List<String> bySource = List.of(model, "source", String.valueOf(outgoing.record.getSource()));
      if (outgoing.hash != null
          && isKnown.get(example++)
          && !changed.contains(byId)
          && !changed.contains(bySource)) {
        skipped++;
        sentByModel.putIfAbsent(model, 0L);
      } else {
        send(outgoing);
        if (outgoing.record.getId() != null || outgoing.hash == null) {
          changed.add(outgoing.record.getId() == null ? bySource : byId);
        }
      }
    }
  }

  private void send(Outgoing outgoing) {
    if (Records.isForget(outgoing.record)) {
      send(outgoing.model, outgoing.value, headersOfOther(outgoing.place));
      forgets++;
      return;
    }
    send(
        outgoing.model,
        outgoing.value,
        Map.of(Protocol.SENDER_HEADER, id, Protocol.PLACE_HEADER, outgoing.place));
    sentByModel.merge(outgoing.model, 1L, Long::sum);
    if (mode == Mode.AWAIT) {
      hashesByModel
          .computeIfAbsent(outgoing.model, unused -> LongStream.builder())
          .add(requireNonNull(outgoing.hash));
    }
  }

  private Map<String, String> headersOfOther(String place) {
    return Map.of(Protocol.SENDER_HEADER, id, Protocol.PLACE_HEADER, place, UNLABELLED_HEADER, "");
  }

  /** Sends unlabelled text to a model, as sequences of hashed words. */
  public void sendUnlabelled(String model, List<int[]> sequences, String place) {
    byte[] value =
        connection.checkSize(
            Topic.EXAMPLES,
            Records.EXAMPLES.encode(UnlabelledRecords.of(model, sequences), Format.AVRO));
    send(model, value, headersOfOther(place));
  }

  private void send(String model, byte[] value, Map<String, String> headers) {
    sentByModel.putIfAbsent(model, 0L);
    connection.send(Topic.EXAMPLES, null, model, value, headers);
  }

  /** Waits for the brokers to acknowledge everything. */
  public Tally flush() {
    sendUnknown();
    connection.flush();
    return new Tally(
        sentByModel.values().stream().mapToLong(Long::longValue).sum(), forgets, skipped, known);
  }

  /**
   * Waits until the service has processed everything, and reports each record that it refused.
   * Returns how many examples the validation gate holds back.
   *
   * @param ofOthers takes the refusals of unlabelled text and of requests to forget
   */
  public long awaitLearned(Consumer<Refusal> ofExamples, Consumer<Refusal> ofOthers) {
    Tally tally = flush();
    Map<String, Long> heldBack = new HashMap<>();
    try {
      admin()
          .awaitServed(sentByModel.keySet())
          .forEach((model, served) -> heldBack.put(model, requireNonNullElse(served.held(), 0L)));
      countKnown();
    } catch (Refusal refusal) {
      throw new Refusal(
          refusal.reason()
              + ". The "
              + tally.sent
              + " examples were sent, and are learned once the service runs; if you send them again, use --skip-known");
    }
    Map<String, Long> learned = new HashMap<>(sentByModel);
    requireNonNull(deadLetters)
        .readToEnd(
            record -> {
              if (id.equals(Protocol.header(record.headers(), Protocol.SENDER_HEADER))) {
                boolean isExample = record.headers().lastHeader(UNLABELLED_HEADER) == null;
                if (record.key() != null && isExample) {
                  learned.merge(new String(record.key(), UTF_8), -1L, Long::sum);
                }
                Refusal refusal =
                    new Refusal(
                        String.valueOf(Protocol.header(record.headers(), Protocol.CAUSE_HEADER)));
                (isExample ? ofExamples : ofOthers)
                    .accept(
                        refusal.at(
                            String.valueOf(
                                Protocol.header(record.headers(), Protocol.PLACE_HEADER))));
              }
            });
    heldBack.replaceAll(
        (model, count) -> Math.max(0, Math.min(count, learned.getOrDefault(model, 0L))));
    return heldBack.values().stream().mapToLong(Long::longValue).sum();
  }

  private void countKnown() {
    hashesByModel.forEach(
        (model, builder) -> {
          long[] hashes = builder.build().toArray();
          for (int from = 0; from < hashes.length; from += KnownCopies.BATCH) {
            known +=
                copies()
                    .find(
                        model,
                        Arrays.stream(
                                hashes, from, Math.min(hashes.length, from + KnownCopies.BATCH))
                            .boxed()
                            .toList())
                    .cardinality();
          }
        });
    hashesByModel.clear();
  }

  @Override
  public void close() {
    if (deadLetters != null) {
      deadLetters.close();
    }
    if (admin != null) {
      admin.close();
    }
  }
}
