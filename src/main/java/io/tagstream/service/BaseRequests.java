package io.tagstream.service;

import io.tagstream.streams.Protocol;
import io.tagstream.streams.ServedModels;
import io.tagstream.streams.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the learner for a base of each model that this process has failed to keep up to date. */
final class BaseRequests {
  static final Duration CHECK_EVERY = Duration.ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(BaseRequests.class);
  private static final Duration REPEAT_AFTER = Duration.ofSeconds(30);

  private final Connection connection;
  private final Map<String, Instant> askedAt = new HashMap<>();

  BaseRequests(Connection connection) {
    this.connection = connection;
  }

  /** Takes null while the models load, since compaction leaves gaps that a later base closes. */
  void send(@Nullable ServedModels models) {
    if (models != null) {
      askedAt.values().removeIf(time -> time.plus(REPEAT_AFTER).isBefore(Instant.now()));
      models.missingVersions().forEach(this::ask);
    }
  }

  private void ask(String model, long version) {
    if (askedAt.putIfAbsent(model, Instant.now()) != null) {
      return;
    }
    LOG.warn(
        "Version {} of model {} cannot be loaded; asking the learner to publish it whole",
        version,
        model);
    try {
      connection
          .share()
          .send(
              Topic.COMMANDS,
              model,
              Protocol.COMMANDS.encode(Protocol.baseRequest(model, version)));
    } catch (RuntimeException e) {
      LOG.warn("The learner could not be asked, and will be again: {}", e.toString());
    }
  }
}
