package io.tagstream.streams.teacher;

import io.tagstream.data.Chunk;
import io.tagstream.data.Text;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the spans that an answer quotes, one after another. Spacing never counts. Letter case and
 * order decide only where a quotation fits in several places.
 */
final class SpanPlacer {
  /** A shorter quotation may fit inside any word. */
  private static final int MIN_PART_OF_WORD = 3;

  /** The text's tokens with nothing between them. */
  private final String joined;

  /** Where each token starts in that, and at last its length. */
  private final int[] starts;

  private final BitSet taken = new BitSet();
  private int next;

  SpanPlacer(Text text) {
    StringBuilder all = new StringBuilder();
    starts = new int[text.size() + 1];
    for (int token = 0; token < text.size(); token++) {
      starts[token] = all.length();
      all.append(withoutSpaces(text.slice(token, token + 1)));
    }
    starts[text.size()] = all.length();
    joined = all.toString();
  }

  private static String withoutSpaces(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFKC)
        .replaceAll("[\\s\\p{Z}\\p{Cc}\\p{Cf}]+", "");
  }

  /** The tokens of a quotation; null if it is not in the text, or only where another span is. */
  @Nullable Chunk place(String label, String quoted) {
    String wanted = withoutSpaces(quoted);
    Chunk best = null;
    int leastFaults = Integer.MAX_VALUE;
    for (int at = 0;
        !wanted.isEmpty() && at + wanted.length() <= joined.length() && leastFaults > 0;
        at++) {
      int faults =
          joined.regionMatches(true, at, wanted, 0, wanted.length())
              ? faults(wanted, at)
              : Integer.MAX_VALUE;
      if (faults < leastFaults) {
        leastFaults = faults;
        best = new Chunk(label, tokenAt(at), tokenAt(at + wanted.length() - 1) + 1);
      }
    }
    if (best != null) {
      taken.set(best.start(), best.end());
      next = Math.max(next, best.end());
    }
    return best;
  }

  /** Cutting a word is worse than breaking the order, which is worse than another letter case. */
  private int faults(String wanted, int at) {
    int first = tokenAt(at);
    int last = tokenAt(at + wanted.length() - 1);
    int cuts = (starts[first] == at ? 0 : 1) + (starts[last + 1] == at + wanted.length() ? 0 : 1);
    if (!taken.get(first, last + 1).isEmpty()
        || cuts == 2
        || (cuts == 1 && wanted.length() < MIN_PART_OF_WORD)) {
      return Integer.MAX_VALUE;
    }
    return 4 * cuts + (first < next ? 2 : 0) + (joined.startsWith(wanted, at) ? 0 : 1);
  }

  private int tokenAt(int offset) {
    int found = Arrays.binarySearch(starts, offset);
    return found >= 0 ? found : -found - 2;
  }
}
