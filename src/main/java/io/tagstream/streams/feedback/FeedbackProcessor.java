package io.tagstream.streams.feedback;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.internal.Mention;
import io.tagstream.avro.internal.MentionKind;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Outbox;
import io.tagstream.streams.common.Output;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.SourceRecord;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.common.TopologyContext;
import io.tagstream.streams.feedback.RequestStore.Fact;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Arrays;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Remembers the requests and predictions of some ids, and turns feedback on them into examples. */
final class FeedbackProcessor implements Processor<byte[], byte[], byte[], Output> {
  private static final long SWEEP_EVERY_MS = 1_000;

  private final TopologyContext wiring;
  private final int tasks;
  private ProcessorContext<byte[], Output> context;
  private Outbox outbox;
  private RequestStore memory;
  private PendingFeedback waiting;
  private ReadWatermark backlog;
  private Reviewer reviewer;
  private @Nullable Cancellable timer;
  private long timerDue;

  FeedbackProcessor(TopologyContext wiring, int tasks) {
    this.wiring = wiring;
    this.tasks = tasks;
  }

  @Override
  public void init(ProcessorContext<byte[], Output> given) {
    close();
    context = given;
    outbox = new Outbox(given, wiring);
    KeyValueStore<String, byte[]> store = given.getStateStore(FeedbackTopology.STORE);
    Duration wait = wiring.duration(FeedbackTopology.WAIT);
    memory = new RequestStore(store, wiring.duration(FeedbackTopology.RETENTION), outbox::now);
    waiting = new PendingFeedback(store, wait);
    backlog = new ReadWatermark(wait, outbox.now());
    // The tasks' parts add up to the budget, and ids spread evenly over them.
    long budget = (wiring.whole(ReviewPicker.BUDGET) + given.taskId().partition()) / tasks;
    reviewer = new Reviewer(wiring, budget, store, memory, outbox);
    scheduleSweep();
  }

  @Override
  public void close() {
    if (timer != null) {
      timer.cancel();
    }
    timer = null;
    timerDue = Long.MAX_VALUE;
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Mention mention = FeedbackRouter.MENTIONS.decodeAvro(record.value());
    byte[] value = Protocol.bytes(mention.getValue());
    if (mention.getKind() == MentionKind.PROGRESS) {
      backlog.hear(new String(value, UTF_8), mention.getWritten(), outbox.now());
      return;
    }
    RequestName name = RequestName.parse(new String(record.key(), UTF_8));
    switch (mention.getKind()) {
      case FEEDBACK -> receive(name, SourceRecord.of(Protocol.ROUTED.decode(value)));
      case UNNAMED_PREDICTION -> reviewer.considerUnnamed(name, value);
      case PREDICTION -> remember(Fact.PREDICTION, name, value, true);
      case REVIEWED_PREDICTION -> remember(Fact.PREDICTION, name, value, false);
      default -> remember(Fact.REQUEST, name, value, false);
    }
    scheduleSweep();
  }

  private void remember(Fact fact, RequestName name, byte[] value, boolean reviewable) {
    if (memory.has(Fact.FORGOTTEN, name)) {
      return;
    }
    // A crash of the tagger may repeat a reply.
    boolean news = reviewable && !Arrays.equals(value, memory.get(fact, name));
    memory.put(fact, name, value);
    if (news) {
      reviewer.consider(name, value);
    } else {
      reviewer.resume(name);
    }
    release(name);
  }

  private void receive(RequestName name, SourceRecord origin) {
    try {
      if (Feedback.of(origin).forgets()) {
        forget(name);
      } else if (waiting.has(name) || !settle(name, origin)) {
        waiting.add(name, origin, outbox.now());
      }
    } catch (Refusal refusal) {
      outbox.deadLetter(origin, refusal);
    }
  }

  private void forget(RequestName name) {
    ExampleRecord order = new ExampleRecord();
    order.setId(name.id());
    order.setModel(name.model());
    order.setForget(true);
    sendExample(name, Records.EXAMPLES.encode(order, wiring.format()));
    memory.forget(name);
    release(name);
  }

  private void release(RequestName name) {
    waiting.release(name, origin -> settle(name, origin));
  }

  /** Makes an example or a dead letter of feedback. False if it must wait. */
  private boolean settle(RequestName name, SourceRecord origin) {
    try {
      if (memory.has(Fact.FORGOTTEN, name)) {
        throw new Refusal(name + " has been forgotten");
      }
      Exchange exchange = memory.exchange(name);
      ExampleRecord example = exchange == null ? null : Feedback.of(origin).example(exchange);
      if (example == null) {
        return false;
      }
      teach(name, example);
    } catch (Refusal refusal) {
      outbox.deadLetter(origin, refusal);
    }
    return true;
  }

  private void teach(RequestName name, ExampleRecord example) {
    byte[] value = Records.EXAMPLES.encode(example, wiring.format());
    byte[] digest = sha256(value);
    if (!Arrays.equals(digest, memory.get(Fact.TAUGHT, name))) {
      sendExample(name, value);
      memory.put(Fact.TAUGHT, name, digest);
    }
  }

  private void sendExample(RequestName name, byte[] value) {
    byte[] key = name.model().getBytes(UTF_8);
    Limits.check(key.length + value.length, Limits.RECORD_BYTES, "bytes in the example");
    if (!outbox.offer(Topic.EXAMPLES, key, value, new RecordHeaders())) {
      throw new Refusal("the example is too large for the examples topic");
    }
  }

  private static byte[] sha256(byte[] value) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(value);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The timer is set only for when there is work, as each tick costs a transaction. */
  private void scheduleSweep() {
    long due = Math.min(memory.due(), waiting.due());
    if (due < timerDue) {
      setTimer(due, Math.max(due - outbox.now(), SWEEP_EVERY_MS));
    }
  }

  private void setTimer(long due, long delay) {
    close();
    timerDue = due;
    timer =
        context.schedule(Duration.ofMillis(delay), PunctuationType.WALL_CLOCK_TIME, now -> sweep());
  }

  private void sweep() {
    close();
    long now = outbox.now();
    long read = backlog.readUntil(now);
    memory.sweep();
    waiting.sweep(read, this::giveUp);
    if (memory.due() <= now || waiting.due() <= read) {
      // More than a batch was due.
      setTimer(0, 1);
    } else {
      scheduleSweep();
    }
  }

  private void giveUp(RequestName name, SourceRecord origin) {
    String waited = " within " + wiring.text(FeedbackTopology.WAIT) + " (feedback-wait)";
    String cause =
        memory.has(Fact.REQUEST, name)
            ? "no prediction for " + name + " came" + waited
            : name
                + " is not remembered: it is older than "
                + wiring.text(FeedbackTopology.RETENTION)
                + " (feedback-retention), or did not come"
                + waited;
    outbox.deadLetter(origin, new Refusal(cause));
    release(name);
  }
}
