package io.tagstream.service.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each test waits for events, not for time. The timeout only ends a test that hangs. */
@Timeout(120)
class BackgroundTasksTest {
  private static final Duration DELAY = Duration.ofMillis(1);

  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private final BackgroundTasks tasks = new BackgroundTasks(failure);

  @AfterEach
  void close() {
    tasks.close();
  }

  private static void blockUntilInterrupted(CountDownLatch blocked, CountDownLatch interrupted) {
    blocked.countDown();
    try {
      new CountDownLatch(1).await();
    } catch (InterruptedException e) {
      interrupted.countDown();
    }
  }

  @Test
  void aThreadHasTheNameOfItsCurrentTaskOnly() throws Exception {
    for (String task : new String[] {"first", "second", "third"}) {
      CompletableFuture<String> name = new CompletableFuture<>();
      tasks.runOnce(task, () -> name.complete(Thread.currentThread().getName())).get();
      assertThat(name.get()).matches("tagstream-background-\\d+:" + task);
    }
  }

  @Test
  void blockedStartUpTasksStarveNoOtherAndAreInterruptedByClosing() throws Exception {
    int pairs = 10;
    CountDownLatch blocked = new CountDownLatch(2 * pairs);
    CountDownLatch interrupted = new CountDownLatch(2 * pairs);
    CountDownLatch runs = new CountDownLatch(3);
    for (int i = 0; i < pairs; i++) {
      tasks.runOnce("finishes", () -> {}).get();
      tasks.runOnce("blocks", () -> blockUntilInterrupted(blocked, interrupted));
      tasks.runOnce("blocks", () -> blockUntilInterrupted(blocked, interrupted));
    }
    blocked.await();
    tasks.repeat("counts", DELAY, runs::countDown);
    runs.await();
    assertThat(interrupted.getCount()).isEqualTo(2 * pairs);

    tasks.close();
    interrupted.await();
    assertThat(failure).isNotDone();
    assertThatThrownBy(() -> tasks.runOnce("late", () -> {}))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void anErrorInAPeriodicTaskFailsTheService() throws Exception {
    Error error = new OutOfMemoryError("on purpose");
    tasks.repeat(
        "fails",
        DELAY,
        () -> {
          throw error;
        });
    assertThat(failure.get()).isSameAs(error);
  }

  @Test
  void aStartUpTaskThatThrowsFailsTheServiceAndNothingFollowsIt() throws Exception {
    RuntimeException exception = new IllegalStateException("on purpose");
    CompletableFuture<Void> succeeded =
        tasks.runOnce(
            "fails",
            () -> {
              throw exception;
            });
    assertThat(failure.get()).isSameAs(exception);
    assertThat(succeeded).isNotDone();
  }
}
