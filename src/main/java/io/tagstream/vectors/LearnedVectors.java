package io.tagstream.vectors;

import java.io.IOException;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

/** The vectors that one model has from unlabelled text. They are replaced as it sees more. */
public final class LearnedVectors {
  private WordVectors table = WordVectors.NONE;
  private long words;

  public WordVectors table() {
    return table;
  }

  public void setTable(WordVectors next) {
    table = next;
  }

  /** How many words of unlabelled text the model has seen. */
  public long words() {
    return words;
  }

  public void addWords(int count) {
    words += count;
  }

  public void write(Encoder out) throws IOException {
    out.writeLong(words);
    table.write(out);
  }

  public static LearnedVectors read(Decoder in) throws IOException {
    LearnedVectors read = new LearnedVectors();
    read.words = in.readLong();
    read.table = WordVectors.read(in);
    return read;
  }
}
