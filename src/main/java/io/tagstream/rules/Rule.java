package io.tagstream.rules;

/**
 * Gives a label to what its finder finds.
 *
 * @param hint whether examples can overrule it
 * @param description its kind and its source, for explanations
 * @param id a hash of its label and source, which stays the same as other rules come and go
 */
public record Rule(String label, boolean hint, Finder finder, String description, long id) {
  /** Finds places in a text. Threads may share it. */
  interface Finder {
    void find(String text, Found found);
  }

  /** Receives a match's start and end in chars. */
  interface Found {
    void accept(int start, int end);
  }
}
