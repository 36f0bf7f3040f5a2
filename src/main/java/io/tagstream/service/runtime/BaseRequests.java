package io.tagstream.service.runtime;

import io.tagstream.service.client.Connection;
import io.tagstream.streams.common.Commands;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.tagger.ServedModels;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the learner to publish a base (all its weights) of each model of which this process has
 * missed a version.
 */
final class BaseRequests {
  static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(BaseRequests.class);
  private static final Duration FIRST_BACKOFF = Duration.ofSeconds(30);
  private static final Duration MAX_BACKOFF = Duration.ofHours(1);

  private final Connection connection;
  private final Map<String, Request> unanswered = new HashMap<>();

  /** The backoff grows, since no base helps a model that is too large for this process. */
  private record Request(Instant sent, Duration backoff) {}

  BaseRequests(Connection connection) {
    this.connection = connection;
  }

  /**
   * {@code models} is null while they load. Gaps are normal then: compaction leaves them, and a
   * later base closes them.
   */
  void send(@Nullable ServedModels models) {
    if (models != null) {
      unanswered.keySet().retainAll(models.missingVersions().keySet());
      models.missingVersions().forEach(this::ask);
    }
  }

  private void ask(String model, long version) {
    Request last = unanswered.get(model);
    Instant now = Instant.now();
    if (last != null && now.isBefore(last.sent.plus(last.backoff))) {
      return;
    }
    Duration backoff = last == null ? FIRST_BACKOFF : last.backoff.multipliedBy(2);
    unanswered.put(model, new Request(now, Collections.min(List.of(backoff, MAX_BACKOFF))));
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
              Protocol.COMMANDS.encode(Commands.baseRequest(model, version)));
    } catch (RuntimeException e) {
      LOG.warn("The learner could not be asked, and will be again: {}", e.toString());
    }
  }
}
