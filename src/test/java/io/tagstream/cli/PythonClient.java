package io.tagstream.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.service.registry.StandInRegistry;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has Confluent's Python client write to and read from a service, where that client is installed.
 */
final class PythonClient {
  private static final Logger LOG = LoggerFactory.getLogger(PythonClient.class);

  private PythonClient() {}

  static void check(Path dir, String servers, String registry, String line) throws Exception {
    String python = System.getenv("PYTHON");
    if (python == null) {
      LOG.info("Skipping Confluent's client: PYTHON names no Python with confluent-kafka[avro]");
      return;
    }
    ProcessBuilder script =
        new ProcessBuilder(
            python,
            "src/test/python/other_party.py",
            servers,
            registry,
            StandInRegistry.USER_INFO,
            line);
    assertThat(Outcome.of(script, dir).ok().lines())
        .containsExactly(
            "ok USER HOST PORT",
            "Accepted password for [USER] from [HOST] port [PORT]",
            "python 1");
  }
}
