package io.tagstream.rules;

import java.util.List;
import java.util.Locale;

/**
 * Finds keys, tokens and passwords: by a shape that their issuer gives them, or by the name before
 * them.
 */
final class Secrets {
  /** Each pattern is tried only on a text that has its clue, in any letter case. */
  private record Shape(List<String> clues, Rule.Finder finder) {
    Shape(String clues, String pattern) {
      this(List.of(clues.split(" ")), new PatternFinder(pattern));
    }
  }

  private static final List<Shape> SHAPES =
      List.of(
          new Shape("akia asia", "\\b(?:AKIA|ASIA)[A-Z0-9]{16}\\b"),
          new Shape("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", "\\b(?:gh[pousr]|github_pat)_\\w{30,}"),
          new Shape("glpat- npm_ hf_ pypi-", "\\b(?:glpat-|npm_|hf_|pypi-)[\\w-]{20,}"),
          new Shape("xox xapp-", "\\b(?:xox[a-z]|xapp)-[\\w-]{10,}"),
          new Shape(
              "sk- k_live_ k_test_ whsec_",
              "\\b(?:sk-[\\w-]{20,}|(?:[sr]k_(?:live|test)|whsec)_\\w{10,})"),
          new Shape("aiza", "\\bAIza[\\w-]{35}"),
          new Shape("sg.", "\\bSG\\.[\\w-]{16,}\\.[\\w-]{16,}"),
          new Shape("eyj", "\\beyJ[\\w-]{8,}\\.[\\w-]{2,}\\.[\\w-]*"),
          new Shape(
              "-----begin",
              "(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)"),
          new Shape("://", "://[^\\s/:@]*:(?P<span>[^\\s/@]+)@"),
          new Shape("bearer", "(?i)\\bbearer +(?P<span>[\\w.~+/-]{16,}=*)"),
          new Shape(
              "authorization",
              "(?i)authorization[\"']?[:=] *[\"']?(?:basic|token) +(?P<span>[\\w.~+/-]{8,}=*)"),
          new Shape(List.of("pass", "pwd", "secret", "token", "key"), AssignedSecrets::find));

  private Secrets() {}

  static void find(String text, Rule.Found found) {
    String lower = text.toLowerCase(Locale.ROOT);
    for (Shape shape : SHAPES) {
      if (shape.clues.stream().anyMatch(lower::contains)) {
        shape.finder.find(text, found);
      }
    }
  }
}
