package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.LiveModels;
import io.tagstream.SequenceTagger;
import io.tagstream.service.config.Config;
import io.tagstream.service.runtime.Service;
import io.tagstream.streams.Samples;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An application of the user's own, which follows the weights topic through the library. */
@Timeout(300)
class CatchUpIT extends CommandCase {
  /** Makes the global store slower than the stream thread's start. */
  public static final class SlowReader implements ConsumerInterceptor<byte[], byte[]> {
    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> configs) {}

    @Override
    public void close() {}
  }

  /** Runs something once Kafka Streams has fixed the offset to which it restores. */
  private record OnRestoreStart(Runnable action) implements StateRestoreListener {
    @Override
    public void onRestoreStart(TopicPartition partition, String store, long start, long end) {
      action.run();
    }

    @Override
    public void onBatchRestored(TopicPartition partition, String store, long end, long count) {}

    @Override
    public void onRestoreEnd(TopicPartition partition, String store, long count) {}
  }

  @Test
  void itsFirstRecordIsTaggedByWhatWasPublishedWhileItLoaded() throws Exception {
    Path model = train(corpus(Samples.snips(0, 5)));
    try (Service service =
        new Service(
            new Config().set("data-dir", dir.resolve("data").toString()).set("kafka-port", "0"))) {
      service.start();
      String servers = service.servers();
      tagstream("model", "import", model, "--model", "early", "--bootstrap-servers", servers).ok();
      TopicLog.produce(servers, "lines", Stream.of("play some jazz"));
      Properties properties = new Properties();
      properties.put("application.id", "own");
      properties.put("bootstrap.servers", servers);
      properties.put("state.dir", dir.resolve("own").toString());
      properties.put("global.consumer.max.poll.records", 1);
      properties.put("global.consumer.interceptor.classes", SlowReader.class.getName());
      StreamsBuilder builder = new StreamsBuilder();
      SequenceTagger late =
          LiveModels.addTo(builder, properties, "tagstream.weights").tagger("late");
      CompletableFuture<String> status = new CompletableFuture<>();
      builder.stream("lines", Consumed.with(Serdes.String(), Serdes.String()))
          .foreach((key, line) -> status.complete(late.tag(line).getStatus()));

      try (KafkaStreams own = new KafkaStreams(builder.build(), properties)) {
        own.setGlobalStateRestoreListener(
            new OnRestoreStart(
                () -> {
                  for (int version = 0; version < 10; version++) {
                    tagstream(
                            "model",
                            "import",
                            model,
                            "--model",
                            "early",
                            "--bootstrap-servers",
                            servers)
                        .ok();
                  }
                  tagstream(
                          "model",
                          "import",
                          model,
                          "--model",
                          "late",
                          "--bootstrap-servers",
                          servers)
                      .ok();
                }));
        own.start();

        assertThat(status.get()).isEqualTo("ok");
      }
    }
  }
}
