package io.tagstream.streams.pipeline;

import io.tagstream.data.Refusal;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices the paths of {@code texts} that find nothing. Threads may share it. */
public final class PathMatches {
  /** Records without a match, for a path that has never had one. */
  static final int FIRST_PATIENCE = 100;

  /**
   * The same after a match. An optional field may be absent for long, and a renamed one for ever.
   */
  static final int LATER_PATIENCE = 10_000;

  private static final Logger LOG = LoggerFactory.getLogger(PathMatches.class);

  private final PipelineSpec spec;
  private final List<String> paths;
  private final long[] misses;
  private final BitSet everMatched = new BitSet();

  PathMatches(PipelineSpec spec) {
    this.spec = spec;
    this.paths = spec.texts().paths();
    this.misses = new long[paths.size()];
  }

  /** Counts a record, in which the paths with these indices found a string. */
  synchronized void add(BitSet matched) {
    everMatched.or(matched);
    for (int path = 0; path < misses.length; path++) {
      misses[path] = matched.get(path) ? 0 : misses[path] + 1;
      if (misses[path] == patience(path)) {
        LOG.warn(
            "Pipeline {}: the path {} has found no text in the last {} records; is it misspelled?",
            spec.name(),
            Refusal.quote(paths.get(path)),
            misses[path]);
      }
    }
  }

  private int patience(int path) {
    return everMatched.get(path) ? LATER_PATIENCE : FIRST_PATIENCE;
  }

  /** The paths that have found nothing in many records. */
  public synchronized List<String> unmatched() {
    return select(path -> misses[path] >= patience(path));
  }

  public synchronized List<String> neverMatched() {
    return select(path -> !everMatched.get(path));
  }

  private List<String> select(IntPredicate wanted) {
    return IntStream.range(0, paths.size()).filter(wanted).mapToObj(paths::get).toList();
  }
}
