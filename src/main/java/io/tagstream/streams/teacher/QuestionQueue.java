package io.tagstream.streams.teacher;

import io.tagstream.avro.internal.TeacherInput;
import io.tagstream.data.Hashing;
import io.tagstream.data.Refusal;
import io.tagstream.io.Records;
import io.tagstream.streams.common.Observer;
import io.tagstream.streams.common.Protocol;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * The texts that wait to be asked about. While the budget covers them all, the oldest goes first.
 * Otherwise it is the one that the model is least sure of and that is least like those just asked.
 */
final class QuestionQueue {
  private static final int MAX_QUESTIONS = 10_000;
  private static final long MAX_BYTES = 16 << 20;
  private static final int REMEMBERED = 200;
  private static final int SIGNATURE_BITS = 512;

  /** Over budget, audits get one call in so many, and as much of the queue. */
  private static final int AUDIT_EVERY = 5;

  /** A waiting question. It holds its input encoded, which is far smaller. */
  static final class Entry {
    final String key;
    final TeacherInput stored;
    final boolean audited;
    final long[] signature;
    double confidence;
    double likeness;

    /** The version that gave the confidence. */
    long version = -1;

    private Entry(String key, TeacherInput stored, boolean audited, long[] signature) {
      this.key = key;
      this.stored = stored;
      this.audited = audited;
      this.signature = signature;
      this.confidence = stored.getConfidence();
    }

    private double worth() {
      return (1 - confidence) * (1 - likeness);
    }
  }

  private final TeacherSpec spec;
  private final TeacherStore store;
  private final Observer observer;
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Deque<long[]> lastAsked = new ArrayDeque<>();
  private long bytes;
  private long asked;

  QuestionQueue(TeacherSpec spec, TeacherStore store, Observer observer) {
    this.spec = spec;
    this.store = store;
    this.observer = observer;
    for (KeyValue<String, TeacherInput> stored : store.questions()) {
      Question question = question(stored.value, spec);
      if (question.key().equals(stored.key)) {
        insert(question, stored.value);
      } else {
        // With other labels, a text has another key.
        store.putQuestion(stored.key, null);
        add(question, stored.value);
      }
    }
  }

  static Question question(TeacherInput stored, TeacherSpec spec) {
    Question question =
        Question.of(
            Records.request(Records.REQUESTS.decode(Protocol.bytes(stored.getValue()))).input(),
            spec);
    if (question == null) {
      throw new Refusal("a question needs a text of at most " + Question.MAX_CHARS + " characters");
    }
    return question;
  }

  int size() {
    return entries.size();
  }

  void add(Question question, TeacherInput stored) {
    if (entries.containsKey(question.key())) {
      return;
    }
    insert(question, stored);
    store.putQuestion(question.key(), stored);
    if (entries.size() > MAX_QUESTIONS || bytes > MAX_BYTES) {
      shrink();
    }
  }

  private void insert(Question question, TeacherInput stored) {
    Entry entry = new Entry(question.key(), stored, question.isAudited(spec), signature(question));
    lastAsked.forEach(other -> compare(entry, other));
    entries.put(entry.key, entry);
    bytes += stored.getValue().remaining();
  }

  /**
   * Drops a tenth at once, so that a full queue is seldom sorted. Audits go by age, never by
   * confidence.
   */
  private void shrink() {
    List<Entry> audits = entries.values().stream().filter(entry -> entry.audited).toList();
    Stream<Entry> leastWorth =
        entries.values().stream()
            .filter(entry -> !entry.audited)
            .sorted(Comparator.comparingDouble(Entry::worth));
    List<Entry> dropped =
        Stream.concat(
                audits.stream().limit(Math.max(0, audits.size() - entries.size() / AUDIT_EVERY)),
                leastWorth)
            .limit(1 + entries.size() / 10)
            .toList();
    for (Entry entry : dropped) {
      remove(entry.key);
      observer.leftOut(spec.name(), "queue_full");
    }
  }

  void remove(String key) {
    Entry entry = entries.remove(key);
    if (entry != null) {
      bytes -= entry.stored.getValue().remaining();
      store.putQuestion(key, null);
    }
  }

  /** So that a text which makes the teacher fail does not keep the others waiting. */
  void postpone(String key) {
    Entry entry = entries.remove(key);
    if (entry != null) {
      entry.likeness = 1;
      entries.put(key, entry);
    }
  }

  /** The next to ask about, among those that are due; null if there is none. */
  @Nullable Entry peek(long callsLeft, Predicate<String> isDue) {
    Supplier<Stream<Entry>> waiting =
        () -> entries.values().stream().filter(entry -> isDue.test(entry.key));
    if (entries.size() <= callsLeft) {
      return waiting.get().findFirst().orElse(null);
    }
    return waiting
        .get()
        .filter(entry -> entry.audited && asked % AUDIT_EVERY == AUDIT_EVERY - 1)
        .findFirst()
        .or(
            () ->
                waiting
                    .get()
                    .max(Comparator.comparingDouble(entry -> entry.audited ? -1 : entry.worth())))
        .orElse(null);
  }

  /** Makes the texts that are like this one worth less. */
  void noteAsked(Question question) {
    long[] signature = signature(question);
    asked++;
    lastAsked.add(signature);
    if (lastAsked.size() > REMEMBERED) {
      lastAsked.remove();
    }
    entries.values().forEach(entry -> compare(entry, signature));
  }

  /**
   * A bit for each word. All numbers count as one word, as lines that differ only in those are
   * alike.
   */
  private static long[] signature(Question question) {
    long[] bits = new long[SIGNATURE_BITS / Long.SIZE];
    for (String token : question.input().tokens()) {
      String word =
          token.chars().allMatch(Character::isDigit) ? "0" : token.toLowerCase(Locale.ROOT);
      int bit = Math.floorMod(Hashing.of(word), SIGNATURE_BITS);
      bits[bit / Long.SIZE] |= 1L << bit;
    }
    return bits;
  }

  /** By Jaccard's index. */
  private static void compare(Entry entry, long[] other) {
    int both = 0;
    int either = 0;
    for (int i = 0; i < other.length; i++) {
      both += Long.bitCount(entry.signature[i] & other[i]);
      either += Long.bitCount(entry.signature[i] | other[i]);
    }
    entry.likeness = Math.max(entry.likeness, (double) both / either);
  }
}
