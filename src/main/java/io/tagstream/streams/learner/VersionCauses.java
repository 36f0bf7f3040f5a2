package io.tagstream.streams.learner;

import io.tagstream.avro.internal.Version;
import io.tagstream.data.Limits;
import java.util.Set;
import java.util.TreeSet;

/** The causes of those versions that derive from another. Released stores have these words. */
final class VersionCauses {
  private static final String ROLLBACK = "rollback to ";
  private static final String CONFIGURE = "configure ";

  private VersionCauses() {}

  static String rollback(long version) {
    return ROLLBACK + version;
  }

  static String configure(Set<String> settings) {
    String cause = CONFIGURE + String.join(", ", new TreeSet<>(settings));
    return cause.substring(0, Math.min(cause.length(), Limits.LABEL_CHARS));
  }

  static boolean isRollback(Version version) {
    return version.getCause().startsWith(ROLLBACK);
  }

  /**
   * A version of the generation that another generation's first version has its weights from; 0 if
   * they came from elsewhere.
   */
  static long parent(Version first, boolean continues) {
    if (isRollback(first)) {
      return Long.parseLong(first.getCause().substring(ROLLBACK.length()));
    }
    return continues || first.getCause().startsWith(CONFIGURE) ? first.getVersion() - 1 : 0;
  }
}
