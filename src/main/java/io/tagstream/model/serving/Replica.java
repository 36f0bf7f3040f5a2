package io.tagstream.model.serving;

import io.tagstream.data.Prediction;
import io.tagstream.data.Request;
import io.tagstream.math.Scratch;
import io.tagstream.model.ModelState;
import io.tagstream.model.ModelSummary;
import io.tagstream.model.VectorTables;
import io.tagstream.weights.ReplicaWeights;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/**
 * A tagger's copy of a model. Many threads predict while one applies changes, a version at a time.
 */
public final class Replica {

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private volatile ReplicaState state;

  private Predictor predictor;
  private long version;

  /**
   * Set while someone may read the state without the lock. The next version then goes to a copy.
   */
  private volatile boolean shared;

  /** An answer, and the version that gave it. */
  public record Versioned<T>(T value, long version) {}

  /** Reads a base: a published version that holds the whole model. */
  public Replica(InputStream base, long version) throws IOException {
    this(base, version, VectorTables.Source.NONE);
  }

  /** The same for a model whose own table of vectors may not be loaded yet. */
  public Replica(InputStream base, long version, VectorTables.Source tables) throws IOException {
    this.state = ModelState.PUBLISHED.read(base, in -> ReplicaState.readBase(in, tables));
    this.predictor = new Predictor(state.model(), new Scratch());
    this.version = version;
  }

  /** Moves to the next version. Damaged bytes are refused and change nothing. */
  public void apply(InputStream changes) throws IOException {
    ModelState<ReplicaWeights> read = ModelState.PUBLISHED.read(changes, state::readChanges);
    lock.writeLock().lock();
    try {
      if (shared) {
        state = new ReplicaState(state);
        shared = false;
      }
      state.apply(read);
      predictor = new Predictor(state.model(), new Scratch());
      version++;
    } finally {
      lock.writeLock().unlock();
    }
  }

  public long version() {
    return read(() -> version).version;
  }

  /** Whether it has a label or a rule. */
  public boolean canAnswer() {
    return !read(() -> state.answerLabels()).value.isEmpty();
  }

  public boolean learnsFromTraffic() {
    return state.learnsFromTraffic();
  }

  /** How many words of unlabelled text the model had seen at its last base. */
  public long unlabelledWords() {
    return state.unlabelledWords();
  }

  public Versioned<Prediction> predict(Request request) {
    return read(() -> predictor.predict(request));
  }

  /** The present version, for work that is too long to hold up the next. */
  public ModelVersion snapshot() {
    return read(() -> {
          shared = true;
          return new ModelVersion(version, state.examples(), state.answerLabels(), predictor);
        })
        .value;
  }

  public Versioned<ModelSummary> summary(boolean withChecksum) {
    return read(() -> state.summary(withChecksum));
  }

  private <T> Versioned<T> read(Supplier<T> reading) {
    lock.readLock().lock();
    try {
      return new Versioned<>(reading.get(), version);
    } finally {
      lock.readLock().unlock();
    }
  }
}
