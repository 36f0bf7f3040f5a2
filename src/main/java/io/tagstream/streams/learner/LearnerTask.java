package io.tagstream.streams.learner;

import io.tagstream.model.training.ValidationGate;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.examples.ExampleStore;
import java.util.function.Function;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * What the models of one partition share. The store and the outbox are for the stream thread alone.
 *
 * @param gates each model's validation gate, if it has one
 */
record LearnerTask(
    int partition,
    TopologyContext topology,
    Function<String, @Nullable ValidationGate> gates,
    KeyValueStore<String, byte[]> store,
    Outbox outbox,
    StreamThreadMailbox mailbox,
    WorkerScheduler scheduler) {

  /** For one job on the stream thread. */
  ExampleStore examples(String model) {
    return new ExampleStore(store, model, outbox);
  }
}
