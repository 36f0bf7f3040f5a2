package io.tagstream.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tagstream.data.Example;
import io.tagstream.io.Records;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Examples as lines of JSON, and what offline learning makes of them. */
public final class Samples {
  /** The demo's corpus. */
  public static final List<String> SNIPS = readDemoCorpus();

  private Samples() {}

  private static List<String> readDemoCorpus() {
    try (InputStream in =
        Samples.class.getResourceAsStream("/io/tagstream/service/demo/snips-sample.jsonl")) {
      return new String(in.readAllBytes(), UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<String> snips(int from, int to) {
    return SNIPS.subList(from, to);
  }

  /** Random words under random labels, which make a model grow fast. */
  public static List<String> noise(int count) {
    Random random = new Random(1);
    return IntStream.range(0, count)
        .mapToObj(
            example ->
                json(
                    "{'tokens':%s,'labels':%s}",
                    array(40, item -> Long.toString(random.nextLong(), 36)),
                    array(40, item -> "L" + random.nextInt(20))))
        .toList();
  }

  /** The same texts, without any span. */
  public static List<String> emptied(List<String> records) {
    return records.stream()
        .map(record -> record.replaceFirst("\"spans\":.*", "\"spans\":[]}"))
        .toList();
  }

  /** JSON from a format that has single quotes for double ones. */
  public static String json(String format, Object... values) {
    return format.formatted(values).replace('\'', '"');
  }

  /** A JSON array of strings. */
  public static String array(int size, IntFunction<String> element) {
    return IntStream.range(0, size).mapToObj(element).collect(joining("\",\"", "[\"", "\"]"));
  }

  /** The same record, addressed to a model. */
  public static String forModel(String model, String record) {
    return json("{'model':'%s',", model) + record.substring(1);
  }

  public static Model offline(List<String> examples) {
    return learn(new Model(ModelSettings.of(Map.of())), examples);
  }

  public static Model learn(Model model, List<String> examples) {
    for (String example : examples) {
      model.learn(example(example));
    }
    return model;
  }

  public static Example example(String line) {
    return Records.example(Records.EXAMPLES.decode(line.getBytes(UTF_8)));
  }
}
