package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;

import io.tagstream.service.broker.EmbeddedBroker;
import io.tagstream.service.config.Config;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a broker of its own. */
abstract class BrokerCase extends CommandCase {
  EmbeddedBroker broker;

  @BeforeEach
  void startBroker() throws IOException {
    broker =
        new EmbeddedBroker(
            new Config().set("data-dir", dir.resolve("broker").toString()).set("kafka-port", "0"));
  }

  @AfterEach
  void stopBroker() throws IOException {
    broker.close();
  }

  /** Runs a command against that broker. */
  Outcome command(Object... arguments) {
    return tagstream(arguments, "--bootstrap-servers", broker.address());
  }

  /** The settings of one instance, which has a data directory of its own. */
  Config instance(String name, String role) throws IOException {
    return new Config()
        .set("role", role)
        .set("partitions", "1")
        .set("bootstrap-servers", broker.address())
        .set("data-dir", dir.resolve(name).toString());
  }

  /** Starts the service in a process of its own, and waits until it is ready. */
  Launched launch(String javaOptions) throws Exception {
    Launched service =
        new Launched(
            dir,
            javaOptions,
            "run",
            "--set",
            "partitions=1",
            "--http-port",
            "off",
            "--bootstrap-servers",
            broker.address());
    service.awaitReady();
    return service;
  }
}
