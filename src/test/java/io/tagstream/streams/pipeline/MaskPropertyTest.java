package io.tagstream.streams.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ContainerNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tagstream.avro.PredictedSpan;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.io.Records;
import io.tagstream.streams.learner.LearnerAndTagger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Masks of seeded random documents, against a plain reference. */
class MaskPropertyTest extends PipelineCase {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> NAMES = List.of("a", "b", "text", "é\"");
  private static final List<String> STEPS = List.of("a", "b", "text", "0", "1", "*", "**");

  private static final List<String> WORDS =
      List.of(
          "login",
          "by",
          "alice",
          "bob",
          "from",
          "10.0.0.1",
          "😀",
          "\"",
          "\\",
          "\n",
          "\t",
          "né",
          "/",
          "}",
          "名");

  private static JsonNode randomValue(Random random, int depth) {
    JsonNodeFactory nodes = JSON.getNodeFactory();
    int kind = depth == 0 ? 5 + random.nextInt(3) : random.nextInt(depth > 3 ? 5 : 8);
    if (kind < 3) {
      return nodes.textNode(
          random
              .ints(random.nextInt(7), 0, WORDS.size())
              .mapToObj(WORDS::get)
              .collect(Collectors.joining(" ", "x ", "")));
    }
    if (kind < 5) {
      return List.of(
              nodes.nullNode(),
              nodes.booleanNode(true),
              nodes.numberNode(random.nextInt()),
              nodes.numberNode(random.nextDouble()))
          .get(random.nextInt(4));
    }
    ContainerNode<?> container = kind == 5 ? nodes.arrayNode() : nodes.objectNode();
    for (int left = random.nextInt(4); left >= 0; left--) {
      JsonNode child = randomValue(random, depth + 1);
      if (container instanceof ArrayNode list) {
        list.add(child);
      } else {
        ((ObjectNode) container).set(NAMES.get(random.nextInt(NAMES.size())), child);
      }
    }
    return container;
  }

  private static String randomLayout(JsonNode document, Random random) throws IOException {
    ObjectWriter writer =
        random.nextBoolean() ? JSON.writer() : JSON.writerWithDefaultPrettyPrinter();
    return (random.nextBoolean() ? writer : writer.with(JsonWriteFeature.ESCAPE_NON_ASCII))
        .writeValueAsString(document);
  }

  /** The paths as one regular expression over places such as {@code a/0/}. */
  private static Pattern reference(List<List<String>> paths) {
    Map<String, String> wildcards = Map.of("*", "[^/]+/", "**", "([^/]+/)*");
    return Pattern.compile(
        paths.stream()
            .map(
                steps ->
                    steps.stream()
                            .map(step -> wildcards.getOrDefault(step, step + "/"))
                            .collect(Collectors.joining())
                        + (wildcards.containsKey(steps.get(steps.size() - 1)) ? "" : ".*"))
            .collect(Collectors.joining("|")));
  }

  /** Masks the spans that a request for each text gets. */
  private JsonNode expected(JsonNode node, String place, Pattern paths) {
    if (node.isTextual() && paths.matcher(place).matches()) {
      StringBuilder text = new StringBuilder(node.asText());
      List<PredictedSpan> spans =
          new ArrayList<>(apps.models().answer(Records.textRequest(node.asText())).getSpans());
      Collections.reverse(spans);
      spans.forEach(
          span ->
              text.replace(
                  text.offsetByCodePoints(0, span.getStart()),
                  text.offsetByCodePoints(0, span.getEnd()),
                  "[" + span.getLabel() + "]"));
      return JSON.getNodeFactory().textNode(text.toString());
    }
    JsonNode copy = node.deepCopy();
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      ((ArrayNode) copy).set(i, expected(node.get(i), place + i + "/", paths));
    }
    node.properties()
        .forEach(
            field ->
                ((ObjectNode) copy)
                    .set(
                        field.getKey(),
                        expected(field.getValue(), place + field.getKey() + "/", paths)));
    return copy;
  }

  @Test
  void everyPredictedSpanAtThePathsIsMaskedAndNothingElseChanges() throws IOException {
    sinkBytes = LearnerAndTagger.MAX_BYTES;
    Random random = new Random(1);
    int changed = 0;
    for (int round = 0; round < 50; round++) {
      List<List<String>> paths =
          Stream.generate(
                  () ->
                      random
                          .ints(1 + random.nextInt(3), 0, STEPS.size())
                          .mapToObj(STEPS::get)
                          .toList())
              .limit(1 + random.nextInt(3))
              .toList();
      start(
          "writes: masked, texts: "
              + paths.stream().map(steps -> "'" + String.join(".", steps) + "'").toList());
      for (int i = 0; i < 20; i++) {
        JsonNode document = randomValue(random, 0);
        JsonNode expected = expected(document, "", reference(paths));
        String written = randomLayout(document, random);

        String masked = passExactly(written);

        assertThat(JSON.readTree(masked))
            .as("%s in %s", paths, written)
            .hasToString(expected.toString());
        assertThat(withoutStrings(masked)).isEqualTo(withoutStrings(written));
        changed += expected.equals(document) ? 0 : 1;
      }
    }
    assertThat(changed).isBetween(100, 900);
  }

  private static String withoutStrings(String json) {
    return json.replaceAll("\"(\\\\.|[^\"\\\\])*+\"", "");
  }

  @Test
  void withoutPathsTheOutputParsesAndNoNameIsLeftInIt() throws IOException {
    sinkBytes = LearnerAndTagger.MAX_BYTES;
    serveRules("rules", "{label: USER, words: [alice, bob]}");
    Random random = new Random(2);
    for (String model : List.of(DEFAULT, "rules")) {
      start("writes: masked, model: " + model);
      for (int i = 0; i < 200; i++) {
        JsonNode document = randomValue(random, 0);

        JsonNode masked = JSON.readTree(passExactly(randomLayout(document, random)));

        assertThat(masked.findValues("text")).hasSameSizeAs(document.findValues("text"));
        if (model.equals("rules")) {
          assertThat(masked).hasToString(document.toString().replaceAll("alice|bob", "[USER]"));
        }
      }
    }
  }

  @Test
  void windowsFindWhatTheWholeTextHas() throws IOException {
    serveRules(
        "rules",
        "{label: USER, words: [alice, bob]}",
        "{label: HOST, builtin: ip}",
        "{label: PAIR, pattern: 'login by \\S+ from'}");
    Function<String, PredictionRecord> tagger =
        text -> apps.models().answer("rules", Records.textRequest(text));
    Random random = new Random(3);
    for (int round = 0; round < 40; round++) {
      String text = random.ints(1_000, 0, 7).mapToObj(WORDS::get).collect(Collectors.joining(" "));

      assertThat(TextWindows.tag(text, 360 + random.nextInt(500), tagger).getSpans())
          .isNotEmpty()
          .isEqualTo(tagger.apply(text).getSpans());
    }
  }
}
