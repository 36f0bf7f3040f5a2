package io.tagstream.cli;

import io.tagstream.service.broker.EmbeddedBroker;
import io.tagstream.service.config.Config;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/**
 * A broker for tests: Apache Kafka in a container where Docker exists, or else the embedded one.
 */
record TestKafka(String servers, Closeable broker) {
  private static final Logger LOG = LoggerFactory.getLogger(TestKafka.class);

  static TestKafka start(Path dataDir) throws IOException {
    if (DockerClientFactory.instance().isDockerAvailable()) {
      String image = "apache/kafka:" + System.getProperty("kafka.version", "latest");
      LOG.info("Testing on {}, through Testcontainers", image);
      KafkaContainer container = new KafkaContainer(image);
      container.start();
      return new TestKafka(
          container.getBootstrapServers().replace("PLAINTEXT://", ""), container::stop);
    }
    LOG.info("Testing on the embedded broker, as Docker is not available");
    EmbeddedBroker broker =
        new EmbeddedBroker(new Config().set("data-dir", dataDir.toString()).set("kafka-port", "0"));
    return new TestKafka(broker.address(), broker);
  }
}
