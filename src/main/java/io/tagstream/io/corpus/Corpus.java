package io.tagstream.io.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.io.Records;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** An open corpus file. */
public final class Corpus implements Closeable {
  private final BufferedReader reader;
  private final String name;
  private long line;

  private Corpus(String name, InputStream in) {
    this.name = name;
    reader = new BufferedReader(new InputStreamReader(in, UTF_8));
  }

  /**
   * Opens a file, or standard input for {@code -}.
   *
   * @param labelled whether entries will be asked for their examples, and not only for requests
   */
  public static Corpus open(String file, Layout layout, boolean labelled) throws IOException {
    InputStream in = file.equals("-") ? System.in : Files.newInputStream(Path.of(file));
    return open(file, file.endsWith(".gz") ? new GZIPInputStream(in) : in, layout, labelled);
  }

  public static Corpus open(String name, InputStream in, Layout layout, boolean labelled)
      throws IOException {
    return new Corpus(name, in);
  }

  /** The file and line of an entry, for messages. */
  public String place(Entry entry) {
    return name + ", line " + entry.line();
  }

  /** How much of the file has been read, from 0 to 1, or NaN if its size is unknown. */
  public double progress() {
    return Double.NaN;
  }

  /**
   * The next entry, or null at the end. A file that cannot be read on is refused by name and line.
   */
  public @Nullable Entry next() throws IOException {
    List<String[]> rows = new ArrayList<>();
    for (String text = reader.readLine(); text != null; text = reader.readLine()) {
      line++;
      if (text.startsWith("{")) {
        return new JsonEntry(line, text.getBytes(UTF_8));
      } else if (!text.isBlank()) {
        String[] row = text.split(text.contains("\t") ? "\t" : " ");
        if (!name.contains("conllu")) {
          rows.add(row);
        } else if (row[0].matches("\\d+")) {
          rows.add(new String[] {row[1], row[3]});
        }
      } else if (!rows.isEmpty()) {
        break;
      }
    }
    return rows.isEmpty() ? null : new Rows(line, rows);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private record Rows(long line, List<String[]> rows) implements Entry {
    @Override
    public byte[] source() {
      return new byte[0];
    }

    private List<String> column(int column) {
      return rows.stream().map(row -> row[column]).toList();
    }

    @Override
    public Example example() {
      int last = rows.get(0).length - 1;
      return new Example(
          Input.of(
              null,
              column(0),
              IntStream.range(1, last).mapToObj(this::column).toList(),
              null,
              null),
          new ArrayList<>(column(last)));
    }

    @Override
    public RequestRecord request() {
      return Records.record(example().input());
    }
  }

  private record JsonEntry(long line, byte[] source) implements Entry {
    @Override
    public Example example() {
      return Records.example(Records.EXAMPLES.decode(source));
    }

    @Override
    public RequestRecord request() {
      return Records.REQUESTS.decode(source);
    }
  }
}
