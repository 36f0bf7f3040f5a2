package io.tagstream.data;

import java.util.Arrays;
import java.util.List;

/** Raw text with the place of each token in it. Its offsets are in code points. */
public final class Text {
  private final String value;
  private final int[] charBounds;
  private final int[] bounds;
  private final boolean tokenised;

  private Text(String value, int[] charBounds, boolean tokenised) {
    this.tokenised = tokenised;
    this.value = value;
    this.charBounds = charBounds;
    this.bounds = new int[charBounds.length];
    for (int i = 0; i < bounds.length; i++) {
      int before = i == 0 ? 0 : bounds[i - 1];
      bounds[i] = before + value.codePointCount(i == 0 ? 0 : charBounds[i - 1], charBounds[i]);
    }
  }

  public static Text tokenise(String value) {
    return new Text(value, Tokeniser.bounds(value), true);
  }

  /** Finds the user's own tokens in the text, in order. */
  public static Text align(String value, List<String> tokens) {
    int[] charBounds = new int[2 * tokens.size()];
    int end = 0;
    for (int i = 0; i < tokens.size(); i++) {
      int start = SubstringSearch.indexOf(value, tokens.get(i), end);
      if (start < 0) {
        throw new Refusal(
            "tokens["
                + i
                + "], "
                + Refusal.quote(tokens.get(i))
                + ", is not in the text after the tokens before it; send text or tokens alone, or make them agree");
      }
      end = start + tokens.get(i).length();
      charBounds[2 * i] = start;
      charBounds[2 * i + 1] = end;
    }
    return new Text(value, charBounds, false);
  }

  /** The tokens with a space between each two. */
  public static Text join(List<String> tokens) {
    int[] charBounds = new int[2 * tokens.size()];
    for (int i = 0, at = 0; i < tokens.size(); at += tokens.get(i++).length() + 1) {
      charBounds[2 * i] = at;
      charBounds[2 * i + 1] = at + tokens.get(i).length();
    }
    return new Text(String.join(" ", tokens), charBounds, false);
  }

  /** The tokens that some chars touch, as a chunk, which may be empty. */
  public Chunk cover(String type, int startChar, int endChar) {
    return new Chunk(type, countBelow(1, startChar + 1), countBelow(0, endChar));
  }

  /** How many tokens have their start (side 0) or their end (side 1) below a char. */
  private int countBelow(int side, int limit) {
    int low = 0;
    for (int high = size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (charBounds[2 * middle + side] < limit) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Where a token starts in {@link #value}, in chars. */
  public int startChar(int token) {
    return charBounds[2 * token];
  }

  public int endChar(int token) {
    return charBounds[2 * token + 1];
  }

  public String value() {
    return value;
  }

  /** Whether the tokeniser would cut the text into these tokens, whoever gave them. */
  public boolean hasTokeniserTokens() {
    try {
      return tokenised || Arrays.equals(charBounds, Tokeniser.bounds(value));
    } catch (Refusal tooManyTokens) {
      return false;
    }
  }

  /** Whether the tokens are the tokeniser's, and not the user's own. */
  boolean isTokenised() {
    return tokenised;
  }

  public int size() {
    return bounds.length / 2;
  }

  public List<String> tokens() {
    String[] tokens = new String[size()];
    Arrays.setAll(tokens, i -> slice(i, i + 1));
    return List.of(tokens);
  }

  public int start(int token) {
    return bounds[2 * token];
  }

  public int end(int token) {
    return bounds[2 * token + 1];
  }

  /** Whether the token follows the one before it with nothing between. */
  public boolean isAttached(int token) {
    return token > 0 && start(token) == end(token - 1);
  }

  /** The text from one token up to another, exclusive. */
  public String slice(int from, int to) {
    return value.substring(charBounds[2 * from], charBounds[2 * to - 1]);
  }
}
