package io.tagstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A seeded, steady flow of examples, requests, tickets and bad records, and the memory of all that
 * was sent.
 */
final class Traffic implements AutoCloseable {
  /** Between them they fall on every learner partition. The last is published in several parts. */
  static final List<String> MODELS = List.of("ant", "bee", "cat", "dog", "whale");

  /** Its learning pauses for each rebuild, so recoveries are timed without it. */
  static final String REBUILT = "elk";

  static final List<String> ALL_MODELS =
      Stream.concat(MODELS.stream(), Stream.of(REBUILT)).toList();

  private static final long EVERY_MILLIS = 50;
  private static final int BAD_ONE_IN = 10;
  private static final List<String> LABELS = List.of("A", "B", "C", "D", "E");

  /** A request, whose key is its place among them. */
  record Question(String model, String value, boolean bad) {}

  private final Map<String, List<String>> examples = new HashMap<>();
  private final List<Question> questions = new ArrayList<>();
  private final List<String> bad = new ArrayList<>();
  private final Random random;
  private final KafkaProducer<String, String> producer;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final AtomicReference<Exception> failure = new AtomicReference<>();
  private final PipelineLoad pipelines = new PipelineLoad();
  private int ticks;
  private int spanExamples;

  Traffic(String servers, long seed) {
    random = new Random(seed);
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers, "linger.ms", 20),
            new StringSerializer(),
            new StringSerializer());
    ALL_MODELS.forEach(model -> examples.put(model, new ArrayList<>()));
  }

  void start() {
    clock.scheduleAtFixedRate(this::tick, 0, EVERY_MILLIS, TimeUnit.MILLISECONDS);
  }

  private synchronized void tick() {
    String model = ALL_MODELS.get(ticks++ % ALL_MODELS.size());
    teach(model);
    ask(
        new Question(
            model, "{\"model\":\"%s\",\"tokens\":%s}".formatted(model, json(words(model))), false));
    if (ticks % MODELS.size() == 0) {
      feedPipelines();
    }
    if (random.nextInt(BAD_ONE_IN) == 0) {
      spoil(model);
    }
  }

  /** The first tickets come while their model is still learning, and must wait for it. */
  private void feedPipelines() {
    if (spanExamples++ < PipelineLoad.EXAMPLES) {
      send("examples", null, PipelineLoad.MODEL, pipelines.nextExample(random));
    }
    send("tickets", null, Integer.toString(pipelines.tickets()), pipelines.nextTicket(random));
  }

  /** Once the flow has stopped. */
  synchronized PipelineLoad pipelines() {
    return pipelines;
  }

  /** Labels are random, so that every example moves the weights and none can go unnoticed. */
  synchronized void teach(String model) {
    List<String> words = words(model);
    List<String> labels =
        words.stream().map(word -> LABELS.get(random.nextInt(LABELS.size()))).toList();
    String example =
        "{\"model\":\"%s\",\"tokens\":%s,\"labels\":%s}"
            .formatted(model, json(words), json(labels));
    examples.get(model).add(example);
    send("examples", null, model, example);
  }

  private void ask(Question question) {
    send(
        "requests",
        questions.size() % Deployment.PARTITIONS,
        Integer.toString(questions.size()),
        question.value());
    questions.add(question);
  }

  /** One that the router, the model, the command reader or the tagger must refuse. */
  private void spoil(String model) {
    int kind = random.nextInt(4);
    String value =
        kind == 0
            ? "{\"model\":\"%s\",\"tokens\":[\"bad\",\"%d\"],\"labels\":[\"A\"]}"
                .formatted(model, bad.size())
            : "{junk " + bad.size();
    bad.add(value);
    switch (kind) {
      case 0, 1 -> send("examples", null, model, value);
      case 2 -> send("commands", null, model, value);
      default -> ask(new Question(model, value, true));
    }
  }

  private List<String> words(String model) {
    boolean large = model.equals("whale");
    return random
        .ints(large ? 20 : 5, 0, large ? 500 : 30)
        .mapToObj(word -> Integer.toString(word * 7_919 + 50_000, 36))
        .toList();
  }

  private static String json(List<String> strings) {
    return strings.stream().collect(Collectors.joining("\",\"", "[\"", "\"]"));
  }

  private void send(String topic, Integer partition, String key, String value) {
    try {
      producer.send(
          new ProducerRecord<>("tagstream." + topic, partition, key, value),
          (written, cause) -> failure.compareAndSet(null, cause));
    } catch (KafkaException e) {
      failure.compareAndSet(null, e);
    }
  }

  void stop() throws InterruptedException {
    clock.shutdown();
    assertThat(clock.awaitTermination(2, TimeUnit.MINUTES)).isTrue();
  }

  /** Returns once the brokers hold all that was sent. */
  void flush() {
    producer.flush();
    assertThat(failure.get()).as("a failure to send").isNull();
  }

  synchronized List<String> examples(String model) {
    return List.copyOf(examples.get(model));
  }

  synchronized List<Question> questions() {
    return List.copyOf(questions);
  }

  synchronized List<String> bad() {
    return List.copyOf(bad);
  }

  @Override
  public void close() {
    clock.shutdownNow();
    producer.close(Duration.ZERO);
  }
}
