package io.tagstream.bench;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The size of a generated task. A sequence is a run of a circular vocabulary, so features grow in
 * proportion to the words. A word decides its label, but for noise that keeps the learner at work.
 *
 * @param examples how many each model gets
 */
record Shape(int length, int examples, int words, int labels, int models) {
  private static final double NOISE = 0.1;

  List<Example> generate(int count, long seed) {
    Random random = new Random(seed);
    List<Example> generated = new ArrayList<>();
    while (generated.size() < count) {
      List<String> tokens = new ArrayList<>();
      List<String> tags = new ArrayList<>();
      int start = random.nextInt(words);
      for (int i = 0; i < length; i++) {
        int word = (start + i) % words;
        tokens.add("w" + Integer.toString(word, Character.MAX_RADIX));
        tags.add("L" + (random.nextDouble() < NOISE ? random.nextInt(labels) : word % labels));
      }
      generated.add(new Example(Input.ofTokens(tokens), tags));
    }
    return generated;
  }
}
