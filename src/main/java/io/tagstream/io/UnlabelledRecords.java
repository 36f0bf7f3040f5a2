package io.tagstream.io;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Input;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.vectors.WordIds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records on the examples topic that carry text to learn word vectors from. */
public final class UnlabelledRecords {
  /** The source of the text that taggers sample from their own traffic. */
  public static final String TRAFFIC = "traffic";

  private UnlabelledRecords() {}

  public static boolean isUnlabelled(ExampleRecord record) {
    return Boolean.TRUE.equals(record.getUnlabelled());
  }

  /** The {@link WordIds} of a request's input. Its other fields are ignored. */
  public static int[] words(RequestRecord record) {
    return words(record.getText(), record.getTokens());
  }

  private static int[] words(@Nullable String text, @Nullable List<String> tokens) {
    if (text == null && tokens == null) {
      throw new Refusal("unlabelled input needs text or tokens");
    }
    return WordIds.of(Input.of(text, tokens, null, null, null));
  }

  /** The sequences of an unlabelled record, checked. */
  public static List<int[]> sequences(ExampleRecord record) {
    if (Boolean.TRUE.equals(record.getForget())) {
      throw new Refusal("a record cannot have both forget and unlabelled");
    }
    if (record.getWordHashes() == null) {
      return List.of(words(record.getText(), record.getTokens()));
    }
    List<int[]> sequences = new ArrayList<>();
    for (List<Integer> words : record.getWordHashes()) {
      Limits.check(words.size(), Limits.ITEMS, "items");
      if (!words.stream().allMatch(word -> word != null && WordIds.isValid(word))) {
        throw new Refusal("wordHashes holds a number that is no word's hash; send text or tokens");
      }
      sequences.add(words.stream().mapToInt(Integer::intValue).toArray());
    }
    return sequences;
  }

  /** A record that holds no text, only its words' hashes. */
  public static ExampleRecord of(String model, List<int[]> sequences) {
    ExampleRecord record = new ExampleRecord();
    record.setModel(model);
    record.setUnlabelled(true);
    record.setWordHashes(
        sequences.stream().map(words -> Arrays.stream(words).boxed().toList()).toList());
    return record;
  }
}
