package io.tagstream.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.avro.internal.Version;
import io.tagstream.io.Format;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.model.serving.Predictor;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.model.training.Model;
import io.tagstream.service.client.ModelAdminClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Holds what the service did against offline training on what was sent. */
final class Oracle {
  private static final int SHOWN = 3;

  private final Traffic traffic;
  private final Witness witness;
  private final List<Traffic.Question> questions;
  private final Map<String, List<String>> breaches = new TreeMap<>();

  private record Answer(int request, PredictionRecord reply) {}

  Oracle(Traffic traffic, Witness witness) {
    this.traffic = traffic;
    this.witness = witness;
    this.questions = traffic.questions();
  }

  /** Returns each rule that was broken, with its first cases. */
  List<String> judge(ModelAdminClient control, boolean repliesOnce) {
    for (int request = 0; request < questions.size(); request++) {
      List<PredictionRecord> replies = witness.replies(request);
      String status = questions.get(request).bad() ? Predictions.ERROR : Predictions.OK;
      require(
          repliesOnce ? replies.size() == 1 : !replies.isEmpty(),
          "count of replies",
          "request " + request + " has " + replies.size());
      for (PredictionRecord reply : replies) {
        require(
            reply.getStatus().equals(status),
            "status of replies",
            "request " + request + " got " + reply.getStatus() + ": " + reply.getError());
      }
    }
    witness.stale().forEach(reply -> require(false, "freshness of replies", reply));
    checkDeadLetters(repliesOnce);
    checkPipelines(repliesOnce);
    Traffic.ALL_MODELS.forEach(model -> checkModel(model, control));
    return breaches.entrySet().stream()
        .map(
            rule ->
                rule.getKey()
                    + ", "
                    + rule.getValue().size()
                    + " times: "
                    + rule.getValue().stream().limit(SHOWN).toList())
        .toList();
  }

  private void checkPipelines(boolean once) {
    List<Map<String, String>> expected = traffic.pipelines().expected();
    for (int ticket = 0; ticket < expected.size(); ticket++) {
      for (Map.Entry<String, String> sink : expected.get(ticket).entrySet()) {
        List<String> written = witness.piped(sink.getKey(), ticket);
        require(
            Set.copyOf(written).equals(Set.of(sink.getValue())) && (!once || written.size() == 1),
            "output of pipelines",
            "ticket " + ticket + " gave " + written + ", not " + sink.getValue());
      }
    }
  }

  /** A tagger that may repeat a reply may repeat its dead letter too. */
  private void checkDeadLetters(boolean repliesOnce) {
    Map<String, Long> letters =
        witness.deadLetters().stream()
            .collect(Collectors.groupingBy(value -> value, HashMap::new, Collectors.counting()));
    Set<String> repeatable =
        questions.stream()
            .filter(question -> question.bad() && !repliesOnce)
            .map(Traffic.Question::value)
            .collect(Collectors.toSet());
    for (String value : traffic.bad()) {
      long count = requireNonNullElse(letters.remove(value), 0L);
      require(
          count == 1 || (count > 1 && repeatable.contains(value)),
          "dead letters",
          value + " is there " + count + " times");
    }
    letters
        .keySet()
        .forEach(value -> require(false, "dead letters", "a good record is there: " + value));
  }

  private void checkModel(String name, ModelAdminClient control) {
    Map<Long, List<Answer>> byExamples = answersByExamples(name, control);
    Model offline = new Model(ModelSettings.of(Map.of()));
    for (String example : traffic.examples(name)) {
      offline.learn(Records.example(Records.EXAMPLES.decode(example.getBytes(UTF_8))));
      List<Answer> answers = byExamples.remove(offline.examples());
      if (answers != null) {
        Predictor predictor = offline.predictor();
        answers.forEach(answer -> checkAnswer(answer, predictor));
      }
    }
    byExamples.values().stream()
        .flatMap(List::stream)
        .forEach(
            answer ->
                require(
                    false,
                    "versions of replies",
                    "request " + answer.request + " names one that no examples lead to"));
    ModelDescription served = control.show(name);
    require(
        served.getChecksum().equals(offline.summary().checksum()),
        "checksums",
        name
            + " differs after "
            + served.getExamples()
            + " examples, of "
            + offline.examples()
            + " sent");
    require(
        witness.scored(name) == offline.examples(),
        "metrics",
        name
            + " has scores for "
            + witness.scored(name)
            + " of "
            + offline.examples()
            + " examples");
  }

  /** A model's replies, by the count of examples that its history gives for their version. */
  private Map<Long, List<Answer>> answersByExamples(String name, ModelAdminClient control) {
    Map<Long, Long> examples =
        control.versions(name, Long.MAX_VALUE, Long.MAX_VALUE).stream()
            .collect(Collectors.toMap(Version::getVersion, Version::getExamples));
    return IntStream.range(0, questions.size())
        .filter(request -> questions.get(request).model().equals(name))
        .boxed()
        .flatMap(
            request -> witness.replies(request).stream().map(reply -> new Answer(request, reply)))
        .filter(answer -> answer.reply.getStatus().equals(Predictions.OK))
        .collect(
            Collectors.groupingBy(
                answer -> examples.getOrDefault(answer.reply.getVersion(), -1L),
                HashMap::new,
                Collectors.toList()));
  }

  private void checkAnswer(Answer answer, Predictor predictor) {
    byte[] value = questions.get(answer.request).value().getBytes(UTF_8);
    PredictionRecord offline =
        Predictions.of(predictor.predict(Records.request(Records.REQUESTS.decode(value))));
    PredictionRecord expected =
        Predictions.CODEC.decode(Predictions.CODEC.encode(offline, Format.JSON));
    require(
        expected.getLabels().equals(answer.reply.getLabels())
            && Objects.equals(expected.getScore(), answer.reply.getScore()),
        "content of replies",
        "request " + answer.request + " at version " + answer.reply.getVersion());
  }

  private void require(boolean holds, String rule, String otherwise) {
    if (!holds) {
      breaches.computeIfAbsent(rule, unused -> new ArrayList<>()).add(otherwise);
    }
  }
}
