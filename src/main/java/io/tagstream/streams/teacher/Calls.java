package io.tagstream.streams.teacher;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A teacher's calls in flight, its budget, and its pauses after failures. A call starts only after
 * the commit that counts it, and frees its place only in the commit that has its answer. So a crash
 * neither exceeds the budget, nor repeats more calls than may be in flight.
 */
final class Calls {
  private static final long FIRST_PAUSE_MILLIS = 500;
  private static final long MAX_PAUSE_MILLIS = 60_000;

  /** Failures that last no longer than this are waited out. */
  private static final long AWAY_AFTER_MILLIS = 5_000;

  /** A text that fails so often, each time after others have been answered, is the cause. */
  private static final int MAX_FAILURES_OF_TEXT = 3;

  private static final int MAX_FAILED_TEXTS = 1_000;

  /** After a pause, the text that failed last waits so much longer, and others are tried first. */
  private static final long GIVE_WAY_MILLIS = 1_000;

  private static final Logger LOG = LoggerFactory.getLogger(Calls.class);

  /** A call that has ended. If it is not final, its question is to be asked again. */
  record Ended(Question question, CallResult result, boolean isFinal) {}

  private final TeacherSpec spec;
  private final TeacherStore store;
  private final Function<Question, CompletableFuture<CallResult>> calling;
  private final Map<String, Question> counted = new LinkedHashMap<>();
  private final Map<String, CompletableFuture<CallResult>> started = new HashMap<>();

  /** By text, in how many of the spells between two replies it has failed. */
  private final Map<String, Integer> failedTexts = new HashMap<>();

  /** The texts that have failed since the last reply, the latest last. */
  private final List<String> failing = new ArrayList<>();

  private boolean serverAdmitsFault;
  private int pauses;
  private long pausedUntil;
  private long failingSince = Long.MAX_VALUE;
  private boolean wasOutOfBudget;

  Calls(
      TeacherSpec spec,
      TeacherStore store,
      Function<Question, CompletableFuture<CallResult>> calling) {
    this.spec = spec;
    this.store = store;
    this.calling = calling;
  }

  long left(long now) {
    long left = Math.max(0, spec.callsPerHour() - store.callsInLastHour(now));
    if (left == 0 && !wasOutOfBudget) {
      LOG.warn(
          "Teacher {} has made its {} calls-per-hour, and asks again as the hour passes",
          spec.name(),
          spec.callsPerHour());
    }
    wasOutOfBudget = left == 0;
    return left;
  }

  boolean isAway(long now) {
    return now - AWAY_AFTER_MILLIS >= failingSince;
  }

  boolean isAwayFor(String key, long now) {
    return isAway(now) && failuresConcern(key);
  }

  /** While just one text fails, that text may be the cause, and the others do not wait. */
  private boolean oneTextFails() {
    return failing.size() == 1 && !serverAdmitsFault;
  }

  private boolean failuresConcern(String key) {
    return !oneTextFails() || failing.contains(key);
  }

  /** After failures, one call at a time finds out whether the teacher is back. */
  boolean hasRoom(long now) {
    return (now >= pausedUntil || oneTextFails())
        && counted.size() < (pauses > 0 && !oneTextFails() ? 1 : spec.concurrency())
        && left(now) > 0;
  }

  /** Whether a text may be asked about now, given room. */
  boolean isDue(String key, long now) {
    long givesWay = GIVE_WAY_MILLIS * (failing.indexOf(key) + 1) / Math.max(1, failing.size());
    return !isAsking(key) && (!failuresConcern(key) || now >= pausedUntil + givesWay);
  }

  boolean isAsking(String key) {
    return counted.containsKey(key);
  }

  boolean hasUnstarted() {
    return counted.size() > started.size();
  }

  boolean isIdle() {
    return counted.isEmpty();
  }

  /** The caller must commit before {@link #startCounted}. */
  void count(Question question, long now) {
    store.countCall(now);
    counted.put(question.key(), question);
  }

  void startCounted() {
    counted.forEach(
        (key, question) -> started.computeIfAbsent(key, unused -> calling.apply(question)));
  }

  List<Ended> takeEnded(long now) {
    List<Ended> ended = new ArrayList<>();
    for (Question question : List.copyOf(counted.values())) {
      CompletableFuture<CallResult> call = started.get(question.key());
      if (call != null && call.isDone()) {
        counted.remove(question.key());
        started.remove(question.key());
        ended.add(new Ended(question, call.join(), note(question, call.join(), now)));
      }
    }
    return ended;
  }

  /** Returns whether the result is final. */
  private boolean note(Question question, CallResult result, long now) {
    if (result.outcome().isReply()) {
      if (pauses > 0) {
        LOG.info("Teacher {} answers again", spec.name());
      }
      pausedUntil = oneTextFails() ? now : pausedUntil;
      failing.clear();
      serverAdmitsFault = false;
      pauses = 0;
      failingSince = Long.MAX_VALUE;
      failedTexts.remove(question.key());
      return true;
    }
    pause(result, now);
    boolean isAdmitted =
        result.outcome() == CallResult.Outcome.RATE_LIMITED
            || result.outcome() == CallResult.Outcome.REJECTED
            || !result.retryAfter().isZero();
    serverAdmitsFault |= isAdmitted;
    return !isAdmitted && isCause(question.key(), result.outcome());
  }

  /** Counts a failure. Returns whether the text has failed too often between replies to others. */
  private boolean isCause(String key, CallResult.Outcome outcome) {
    boolean isRepeat = failing.remove(key);
    failing.add(key);
    if (failedTexts.size() >= MAX_FAILED_TEXTS) {
      failedTexts.clear();
    }
    int spells = failedTexts.merge(key, isRepeat ? 0 : 1, Integer::sum);
    if (spells < (outcome == CallResult.Outcome.BAD_REQUEST ? 2 : MAX_FAILURES_OF_TEXT)) {
      return false;
    }
    failedTexts.remove(key);
    return true;
  }

  private void pause(CallResult result, long now) {
    // Calls that fail together are one failure.
    if (now >= pausedUntil) {
      long millis =
          result.outcome() == CallResult.Outcome.REJECTED
              ? MAX_PAUSE_MILLIS
              : FIRST_PAUSE_MILLIS << Math.min(pauses, Byte.SIZE);
      pausedUntil = now + Math.min(millis, MAX_PAUSE_MILLIS);
      pauses++;
      LOG.warn("Teacher {} pauses, as {}; 'teacher try' shows more", spec.name(), result.text());
    }
    pausedUntil = Math.max(pausedUntil, now + result.retryAfter().toMillis());
    failingSince = Math.min(failingSince, now);
  }
}
