package io.tagstream.service.runtime;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.io.Format;
import io.tagstream.io.Records;
import io.tagstream.io.UnlabelledRecords;
import io.tagstream.service.client.Connection;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.tagger.TrafficSampler;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the taggers' samples of traffic to the learner, as unlabelled records of hashed words. */
record TrafficSender(Connection connection, TrafficSampler sampler) {
  static final Duration INTERVAL = Duration.ofSeconds(2);

  private static final Logger LOG = LoggerFactory.getLogger(TrafficSender.class);

  /** A sample that cannot be sent is dropped; another will come. */
  void send() {
    sampler
        .take(Instant.now())
        .forEach(
            (model, sequences) -> {
              ExampleRecord record = UnlabelledRecords.of(model, sequences);
              record.setSource(UnlabelledRecords.TRAFFIC);
              try {
                Connection shared = connection.share();
                shared.send(Topic.EXAMPLES, model, Records.EXAMPLES.encode(record, Format.JSON));
                shared.flush();
              } catch (RuntimeException e) {
                LOG.warn(
                    "A sample of model {}'s traffic could not be sent, and is dropped: {}",
                    model,
                    e.toString());
              }
            });
  }
}
