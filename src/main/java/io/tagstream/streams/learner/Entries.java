package io.tagstream.streams.learner;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Consecutive entries as read from the store, with null where there is none. */
record Entries(EntryKind kind, long first, List<byte @Nullable []> values) {
  long end() {
    return first + values.size();
  }

  boolean contains(EntryKind wanted, long number) {
    return kind == wanted && number >= first && number < end();
  }

  byte @Nullable [] get(long number) {
    return values.get((int) (number - first));
  }

  long bytes() {
    return values.stream().mapToLong(value -> value == null ? 0 : value.length).sum();
  }
}
