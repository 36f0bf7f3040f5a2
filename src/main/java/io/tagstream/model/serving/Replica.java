package io.tagstream.model.serving;

import io.tagstream.data.Prediction;
import io.tagstream.data.Request;
import io.tagstream.io.Envelope;
import io.tagstream.math.Scratch;
import io.tagstream.model.ModelSummary;
import io.tagstream.model.training.Parameters;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/**
 * A tagger's copy of a model. Many threads predict while one applies changes, a version at a time.
 */
public final class Replica {
  public static final Envelope FORMAT = new Envelope("published version", "tagstream weights\n", 1);

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private final Parameters parameters;

  private Predictor predictor;
  private long version;

  /** An answer, with the version that gave it and all the labels that this version knows. */
  public record Versioned<T>(T value, long version, List<String> labels) {}

  /** Reads a base that {@link Model#publish} wrote. */
  public Replica(InputStream base, long version) throws IOException {
    this.parameters = FORMAT.read(base, Parameters::read);

    this.predictor = new Predictor(parameters, parameters.table.averaged(), new Scratch());
    this.version = version;
  }

  /** Moves to the next version. Damaged bytes are refused and change nothing. */
  public void apply(InputStream changes) throws IOException {
    Parameters.Changes read =
        FORMAT.read(changes, in -> Parameters.Changes.read(in, parameters.settings));
    lock.writeLock().lock();
    try {
      parameters.apply(read);
      predictor = new Predictor(parameters, parameters.table.averaged(), new Scratch());
      version++;
    } finally {
      lock.writeLock().unlock();
    }
  }

  public long version() {
    return read(() -> version).version;
  }

  public Versioned<Prediction> predict(Request request) {
    return read(() -> predictor.predict(request));
  }

  public Versioned<ModelSummary> summary(boolean withChecksum) {
    return read(() -> parameters.summary(withChecksum));
  }

  private <T> Versioned<T> read(Supplier<T> reading) {
    lock.readLock().lock();
    try {
      return new Versioned<>(reading.get(), version, parameters.labels.names());
    } finally {
      lock.readLock().unlock();
    }
  }
}
