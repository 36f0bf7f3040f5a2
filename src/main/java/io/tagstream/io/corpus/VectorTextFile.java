package io.tagstream.io.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.vectors.WordVectors;
import io.tagstream.vectors.WordVectorsBuilder;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;

/**
 * Reads word vectors in the text form of word2vec, fastText and GloVe: a word and its numbers on
 * each line, perhaps after a line that counts the words and the dimensions.
 */
public final class VectorTextFile {
  private static final int MAX_LINE_CHARS = 64 * Limits.VECTOR_DIMENSIONS;
  private static final double[] POWERS_OF_TEN = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
  };

  private final WordVectorsBuilder table = new WordVectorsBuilder();
  private float[] vector = {};
  private long announced = -1;
  private long words;

  private VectorTextFile() {}

  /** The compact table of the first words. A fault is refused with its line. */
  public static WordVectors read(InputStream content, long maxWords) throws IOException {
    VectorTextFile file = new VectorTextFile();
    // Files from the word2vec tool hold some words that are cut within a character. Those match no
    // token.
    BufferedReader lines = new BufferedReader(new LineLimit(new InputStreamReader(content, UTF_8)));
    long number = 1;
    try {
      for (String line; file.words < maxWords && (line = lines.readLine()) != null; number++) {
        file.accept(line.startsWith("\uFEFF") && number == 1 ? line.substring(1) : line);
      }
    } catch (Refusal refusal) {
      throw refusal.at("line " + number);
    }
    if (file.words < Math.min(file.announced, maxWords)) {
      throw new Refusal(
          "the first line announces "
              + file.announced
              + " words, and there are "
              + file.words
              + "; the file is cut short");
    }
    return file.table.build();
  }

  private void accept(String line) {
    if (line.isBlank()) {
      return;
    }
    if (vector.length == 0) {
      String[] fields = line.strip().split("[ \t]+");
      boolean header =
          fields.length == 2 && fields[0].matches("\\d{1,18}") && fields[1].matches("\\d{1,9}");
      setDimensions(header ? Integer.parseInt(fields[1]) : fields.length - 1);
      if (header) {
        announced = Long.parseLong(fields[0]);
        return;
      }
    }
    // From the right, since a few words in GloVe's files have spaces.
    int end = endOfField(line, line.length());
    for (int i = vector.length - 1; i >= 0; i--) {
      int start = end;
      while (start > 0 && !isSeparator(line.charAt(start - 1))) {
        start--;
      }
      if (start == 0) {
        throw new Refusal("expected a word and " + vector.length + " numbers, and found fewer");
      }
      vector[i] = number(line, start, end);
      end = endOfField(line, start);
    }
    String word = line.substring(0, end).stripLeading();
    if (word.matches("(?s).*[ \t]-?\\d+\\.\\d{3,}(?:[eE][-+]?\\d+)?")) {
      throw new Refusal("expected a word and " + vector.length + " numbers, and found more");
    }
    table.add(word, vector);
    words++;
  }

  private void setDimensions(int dimensions) {
    if (dimensions < 2) {
      throw new Refusal(
          "expected a word and at least two numbers, with spaces between, as word2vec, fastText and GloVe write text");
    }
    Limits.check(dimensions, Limits.VECTOR_DIMENSIONS, "dimensions");
    vector = new float[dimensions];
  }

  private static boolean isSeparator(char c) {
    return c == ' ' || c == '\t';
  }

  private static int endOfField(String line, int before) {
    int end = before;
    while (end > 0 && isSeparator(line.charAt(end - 1))) {
      end--;
    }
    return end;
  }

  /** A large file has a billion numbers, so plain decimals take a short cut. */
  private static float number(String line, int start, int end) {
    boolean negative = line.charAt(start) == '-';
    long digits = 0;
    int count = 0;
    int point = -1;
    for (int at = negative ? start + 1 : start; at < end; at++) {
      char c = line.charAt(at);
      if (c >= '0' && c <= '9' && count < POWERS_OF_TEN.length - 1) {
        digits = digits * 10 + c - '0';
        count++;
      } else if (c == '.' && point < 0) {
        point = count;
      } else {
        return anyNumber(line.substring(start, end));
      }
    }
    return count == 0
        ? anyNumber(line.substring(start, end))
        : (float) ((negative ? -digits : digits) / POWERS_OF_TEN[point < 0 ? 0 : count - point]);
  }

  private static float anyNumber(String field) {
    try {
      float value = (float) Double.parseDouble(field);
      if (Float.isFinite(value)) {
        return value;
      }
    } catch (NumberFormatException e) {
      // Refused below, like one that is not finite.
    }
    throw new Refusal(
        Refusal.quote(field) + " is not a finite number; vectors must be in text form, not binary");
  }

  /** Keeps a file without line ends from filling the heap. */
  private static final class LineLimit extends FilterReader {
    private int sinceLineEnd;

    LineLimit(Reader in) {
      super(in);
    }

    @Override
    public int read(char[] chars, int start, int length) throws IOException {
      int count = super.read(chars, start, length);
      for (int i = start; i < start + count; i++) {
        sinceLineEnd = chars[i] == '\n' || chars[i] == '\r' ? 0 : sinceLineEnd + 1;
      }
      Limits.check(sinceLineEnd, MAX_LINE_CHARS, "characters in a line");
      return count;
    }
  }
}
