package io.tagstream.io.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.common.CorpusOptions;
import io.tagstream.io.corpus.common.Entry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reads small corpora, and shows each entry as {@code token|column/label ...} or as its refusal.
 */
public final class Fixtures {
  private Fixtures() {}

  public static CorpusOptions format(String format) {
    return new CorpusOptions(format, null, List.of(), null, null);
  }

  public static CorpusOptions columns(String label, String... inputs) {
    return new CorpusOptions(null, null, List.of(inputs), label, null);
  }

  public static Corpus open(String name, String content, CorpusOptions options, boolean labelled)
      throws IOException {
    return Corpus.open(name, new ByteArrayInputStream(content.getBytes(UTF_8)), options, labelled);
  }

  public static List<Entry> entries(Corpus corpus) throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (corpus) {
      for (Entry entry = corpus.next(); entry != null; entry = corpus.next()) {
        entries.add(entry);
      }
    }
    return entries;
  }

  public static List<RequestRecord> requests(String name, String content) throws IOException {
    return entries(open(name, content, CorpusOptions.AUTOMATIC, false)).stream()
        .map(Entry::request)
        .toList();
  }

  public static List<String> read(String name, String content) throws IOException {
    return read(name, content, CorpusOptions.AUTOMATIC);
  }

  public static List<String> read(String name, String content, CorpusOptions options)
      throws IOException {
    return readAll(open(name, content, options, true));
  }

  static List<String> read(String name, byte[] content) throws IOException {
    return readAll(
        Corpus.open(name, new ByteArrayInputStream(content), CorpusOptions.AUTOMATIC, true));
  }

  public static List<String> readAll(Corpus corpus) throws IOException {
    return entries(corpus).stream().map(Fixtures::show).toList();
  }

  private static String show(Entry entry) {
    try {
      Example example = entry.example();
      return IntStream.range(0, example.input().size())
          .mapToObj(i -> item(example.input(), i) + "/" + example.labels().get(i))
          .collect(Collectors.joining(" "));
    } catch (Refusal e) {
      return "line " + entry.line() + ": " + e.reason();
    }
  }

  private static String item(Input input, int item) {
    if (input.tokens().isEmpty()) {
      return input.features().get(item).toString();
    }
    return input.tokens().get(item)
        + input.columns().stream()
            .map(column -> "|" + column.get(item))
            .collect(Collectors.joining());
  }
}
