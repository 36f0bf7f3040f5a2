package io.tagstream.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tagstream.avro.PredictedSpan;
import io.tagstream.data.Input;
import io.tagstream.data.Request;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Tickets for a masked and a flat pipeline, and what offline tagging makes of them. Both pipelines
 * require all of the model's examples, so every ticket has one right answer.
 */
final class PipelineLoad {
  static final String MODEL = "owl";
  static final String SOURCE = "tagstream.tickets";
  static final String MASKED = "tagstream.masked";
  static final String FLAT = "tagstream.flat";
  static final int EXAMPLES = 20;

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> USERS = List.of("ann", "bob", "cy", "dee", "eve");

  private final Model offline = new Model(ModelSettings.of(Map.of()));
  private final List<List<String>> tickets = new ArrayList<>();

  /** The options of a tagger that runs both pipelines. */
  static Stream<String> options() {
    Stream<String> common =
        Stream.of("masked", "flat")
            .flatMap(
                name ->
                    Stream.of(
                            "source=" + SOURCE,
                            "model=" + MODEL,
                            "texts=messages.*.text",
                            "review=false",
                            "require.examples=" + EXAMPLES)
                        .map(setting -> name + "." + setting));
    return Stream.concat(
            common,
            Stream.of(
                "masked.writes=masked",
                "flat.writes=fields",
                "flat.types.USER=list",
                "flat.types.PORT=list"))
        .map(setting -> "--set=pipelines." + setting);
  }

  /** Returns the example, which the offline model has then learned. */
  String nextExample(Random random) {
    String example =
        "{\"model\":\"%s\",\"text\":\"%s\",\"labels\":[\"O\",\"O\",\"B-USER\",\"O\",\"B-PORT\"]}"
            .formatted(MODEL, line(random));
    offline.learn(Records.example(Records.EXAMPLES.decode(example.getBytes(UTF_8))));
    return example;
  }

  private static String line(Random random) {
    return "login by " + USERS.get(random.nextInt(USERS.size())) + " on " + random.nextInt(10_000);
  }

  /** Its key is its place among the tickets. */
  String nextTicket(Random random) {
    tickets.add(Stream.generate(() -> line(random)).limit(random.nextInt(4)).toList());
    return ticket(tickets.get(tickets.size() - 1));
  }

  private static String ticket(List<String> texts) {
    return JSON.valueToTree(
            Map.of("messages", texts.stream().map(text -> Map.of("text", text)).toList()))
        .toString();
  }

  int tickets() {
    return tickets.size();
  }

  /** For each ticket in order, its value in each sink. */
  List<Map<String, String>> expected() {
    Predictor predictor = offline.predictor();
    return tickets.stream().map(texts -> expected(texts, predictor)).toList();
  }

  private static Map<String, String> expected(List<String> texts, Predictor predictor) {
    List<String> masked = new ArrayList<>();
    ObjectNode flat = JSON.createObjectNode();
    for (String text : texts) {
      StringBuilder hidden = new StringBuilder();
      int at = 0;
      for (PredictedSpan span :
          Predictions.of(predictor.predict(new Request(Input.ofText(text)))).getSpans()) {
        hidden.append(text, at, span.getStart()).append("[" + span.getLabel() + "]");
        at = span.getEnd();
        flat.withArrayProperty(span.getLabel()).add(span.getText());
      }
      masked.add(hidden + text.substring(at));
    }
    return Map.of(MASKED, ticket(masked), FLAT, flat.toString());
  }
}
