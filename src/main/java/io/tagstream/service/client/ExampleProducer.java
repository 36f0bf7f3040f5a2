package io.tagstream.service.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.io.Format;
import io.tagstream.io.Records;
import io.tagstream.io.UnlabelledRecords;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Produces examples in order, keyed by their model. */
public final class ExampleProducer implements AutoCloseable {
  private static final String PLACE_HEADER = "tagstream.place";

  private static final String UNLABELLED_HEADER = "tagstream.unlabelled";

  private final Connection connection;
  private final String id = UUID.randomUUID().toString();

  /** The count of valid examples sent, by model. */
  private final Map<String, Long> sentByModel = new LinkedHashMap<>();

  private final @Nullable ReplyConsumer deadLetters;

  public ExampleProducer(Connection connection) {
    this(connection, true);
  }

  /**
   * With {@code awaits} false it opens no consumer, and {@link #awaitLearned} must not be called.
   */
  public ExampleProducer(Connection connection, boolean awaits) {
    this.connection = connection;
    connection.partitions(Topic.EXAMPLES);
    this.deadLetters = awaits ? connection.open(Topic.DEAD_LETTERS) : null;
  }

  /**
   * Sends an entry to the given model, or else to the entry's own. An invalid entry is sent on to
   * become a dead letter, truncated to fit the topic, and its refusal is thrown.
   */
  public void send(Entry entry, @Nullable String model, String place) {
    String name = requireNonNullElse(model, ModelName.DEFAULT);
    try {
      String forgotten = entry.forgottenId();
      ExampleRecord record =
          forgotten == null ? Records.record(entry.example()) : Records.forgetting(forgotten);
      name = ModelName.of(model == null ? entry.model() : model);

      record.setModel(name);
      byte[] value =
          connection.checkSize(Topic.EXAMPLES, Records.EXAMPLES.encode(record, Format.JSON));
      send(name, value, Map.of(Connection.SENDER_HEADER, id, PLACE_HEADER, place));
    } catch (Refusal refusal) {
      byte[] source = entry.rawBytes();
      send(
          name,
          Arrays.copyOf(source, Math.min(source.length, connection.maxValueBytes(Topic.EXAMPLES))),
          Map.of(PLACE_HEADER, place, Protocol.REFUSED_HEADER, refusal.reason()));
      throw refusal;
    }
    sentByModel.merge(name, entry.forgottenId() == null ? 1L : 0L, Long::sum);
  }

  /** Sends unlabelled text to a model, as sequences of hashed words. */
  public void sendUnlabelled(String model, List<int[]> sequences, String place) {
    byte[] value =
        connection.checkSize(
            Topic.EXAMPLES,
            Records.EXAMPLES.encode(UnlabelledRecords.of(model, sequences), Format.AVRO));
    send(
        model,
        value,
        Map.of(Connection.SENDER_HEADER, id, PLACE_HEADER, place, UNLABELLED_HEADER, ""));
  }

  private void send(String model, byte[] value, Map<String, String> headers) {
    sentByModel.putIfAbsent(model, 0L);
    connection.send(Topic.EXAMPLES, null, model, value, headers);
  }

  /**
   * Waits for the brokers to acknowledge everything, and returns the count of valid examples sent.
   */
  public long flush() {
    connection.flush();
    return sentByModel.values().stream().mapToLong(Long::longValue).sum();
  }

  /**
   * Waits until the service has processed everything, and reports each example that it refused.
   * Returns how many examples the validation gate holds back.
   */
  public long awaitLearned(Consumer<Refusal> refusals) {
    return awaitLearned(refusals, refusals);
  }

  /** The same, with the refusals of unlabelled text apart. */
  public long awaitLearned(Consumer<Refusal> refusals, Consumer<Refusal> ofUnlabelled) {
    Map<String, Long> held = new HashMap<>();
    try (ModelAdminClient admin = new ModelAdminClient(connection)) {
      admin
          .awaitServed(sentByModel.keySet())
          .forEach((model, served) -> held.put(model, requireNonNullElse(served.held(), 0L)));
    }
    Map<String, Long> learned = new HashMap<>(sentByModel);
    requireNonNull(deadLetters)
        .readToEnd(
            record -> {
              if (id.equals(Protocol.header(record.headers(), Connection.SENDER_HEADER))) {
                boolean unlabelled = record.headers().lastHeader(UNLABELLED_HEADER) != null;
                if (record.key() != null && !unlabelled) {
                  learned.merge(new String(record.key(), UTF_8), -1L, Long::sum);
                }
                Refusal refusal =
                    new Refusal(
                        String.valueOf(Protocol.header(record.headers(), Protocol.CAUSE_HEADER)));
                (unlabelled ? ofUnlabelled : refusals)
                    .accept(
                        refusal.at(
                            String.valueOf(Protocol.header(record.headers(), PLACE_HEADER))));
              }
            });
    held.replaceAll(
        (model, count) -> Math.max(0, Math.min(count, learned.getOrDefault(model, 0L))));
    return held.values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public void close() {
    if (deadLetters != null) {
      deadLetters.close();
    }
  }
}
