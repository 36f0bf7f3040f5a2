package io.tagstream.service.broker;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Timer;
import org.apache.kafka.controller.ControllerRequestContext;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.slf4j.LoggerFactory;

/**
 * A KRaft controller and its only broker, which stays the leader of every partition while it runs.
 * Kafka 4.4 treats a partition without a leader as deleted, and completes a transaction without
 * writing its marker there, which blocks that partition permanently. {@link KafkaRaftServer} is not
 * used because a restarted broker would lead under its previous registration, and lose the
 * leadership when that expires.
 */
final class KraftNode {
  private static final Duration UNREGISTER_TIMEOUT = Duration.ofMinutes(1);
  private static final long RETRY_MILLIS = 10;

  private final int id;
  private final ControllerServer controller;
  private final BrokerServer broker;

  KraftNode(KafkaConfig config) {
    id = config.nodeId();
    var stored =
        KafkaRaftServer.initializeLogDirs(config, LoggerFactory.getLogger(Server.class), "");
    SharedServer shared =
        new SharedServer(
            config,
            stored._1(),
            Time.SYSTEM,
            Server.initializeMetrics(config, Time.SYSTEM, stored._1().clusterId().orElseThrow()),
            CompletableFuture.completedFuture(
                QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
            List.of(),
            new StandardFaultHandlerFactory(),
            ServerSocketFactory.INSTANCE);
    controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), stored._2());
    broker = new BrokerServer(shared);
  }

  void start() throws IOException {
    controller.startup();
    boolean started = false;
    try {
      unregisterBroker();
      broker.startup();
      started = true;
    } finally {
      if (!started) {
        controller.shutdown();
      }
    }
  }

  private void unregisterBroker() throws IOException {
    ControllerRequestContext context =
        new ControllerRequestContext(
            new RequestHeaderData(), KafkaPrincipal.ANONYMOUS, OptionalLong.empty());
    Timer timer = Time.SYSTEM.timer(UNREGISTER_TIMEOUT);
    while (mayBeRegistered()) {
      // This fails before the controller is active, and after the broker has been unregistered.
      Throwable refusal =
          controller
              .controller()
              .unregisterBroker(context, id)
              .orTimeout(timer.remainingMs(), TimeUnit.MILLISECONDS)
              .handle((done, cause) -> cause)
              .join();
      timer.sleep(RETRY_MILLIS);
      if (timer.isExpired()) {
        throw new IOException("the embedded broker cannot register anew: " + refusal, refusal);
      }
    }
  }

  /** Reads the metadata that the broker would start from. */
  private boolean mayBeRegistered() {
    MetadataImage image = controller.metadataCache().currentImage();
    return image.isEmpty() || image.cluster().broker(id) != null;
  }

  void awaitShutdown() {
    broker.awaitShutdown();
    controller.awaitShutdown();
  }

  void stop() {
    broker.shutdown();
    controller.shutdown();
    awaitShutdown();
  }
}
