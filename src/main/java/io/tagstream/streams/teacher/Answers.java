package io.tagstream.streams.teacher;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.avro.PredictedSpan;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.internal.AnswerSpan;
import io.tagstream.avro.internal.AnsweredBy;
import io.tagstream.avro.internal.TeacherAnswer;
import io.tagstream.data.Chunk;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Prediction;
import io.tagstream.data.SpanLabel;
import io.tagstream.data.Text;
import io.tagstream.data.TextSpan;
import io.tagstream.io.Predictions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads a teacher's answers, and turns them into examples and predictions. */
public final class Answers {
  /** Bounds the time that placing takes. */
  private static final int MAX_SPANS = 1_000;

  static final long UNTAUGHT = -1;

  private Answers() {}

  static TeacherAnswer without(AnsweredBy by) {
    return new TeacherAnswer(by, List.of(), List.of(), UNTAUGHT);
  }

  /** Null if the content is not of the form that was asked for. Only known labels are taken. */
  public static @Nullable TeacherAnswer read(String content, Question question, TeacherSpec spec) {
    JsonNode json = json(content);
    Text text = question.text();
    if (spec.classifies()) {
      String label =
          spec.knownLabel(json.path("label").asText(json.at("/spans/0/label").asText("")));
      return label == null
          ? null
          : new TeacherAnswer(
              AnsweredBy.TEACHER,
              List.of(new AnswerSpan(text.start(0), text.end(text.size() - 1), label)),
              List.of(),
              UNTAUGHT);
    }
    JsonNode quoted = json.path("spans");
    if (!quoted.isArray() || quoted.size() > MAX_SPANS) {
      return null;
    }
    SpanPlacer placer = new SpanPlacer(text);
    List<AnswerSpan> spans = new ArrayList<>();
    Set<String> covers = new TreeSet<>(spec.labels().keySet());
    for (JsonNode span : quoted) {
      if (!span.path("label").isTextual()) {
        return null;
      }
      String label = spec.knownLabel(span.path("label").asText());
      Chunk placed = label == null ? null : placer.place(label, span.path("text").asText(""));
      if (placed != null) {
        spans.add(new AnswerSpan(text.start(placed.start()), text.end(placed.end() - 1), label));
      } else if (label != null) {
        covers.remove(label);
      }
    }
    spans.sort(Comparator.comparingInt(AnswerSpan::getStart));
    return new TeacherAnswer(AnsweredBy.TEACHER, spans, List.copyOf(covers), UNTAUGHT);
  }

  /** Without structured output, the object may follow thoughts, or stand in a code fence. */
  private static JsonNode json(String content) {
    int start =
        content.indexOf(
            '{', content.stripLeading().startsWith("<think>") ? content.indexOf("</think>") : 0);
    try {
      return start < 0 ? Prompt.JSON.missingNode() : Prompt.JSON.readTree(content.substring(start));
    } catch (JsonProcessingException e) {
      return Prompt.JSON.missingNode();
    }
  }

  /** What a person's example says of its text. */
  static TeacherAnswer of(Example example, Question question, TeacherSpec spec) {
    Text text = question.text();
    List<Chunk> chunks =
        spec.classifies() && example.labels().size() == 1 && !example.isPartial()
            ? List.of(new Chunk(String.valueOf(example.labels().get(0)), 0, text.size()))
            : example.spans();
    List<AnswerSpan> spans =
        chunks.stream()
            .filter(span -> spec.labels().containsKey(span.type()))
            .map(
                span ->
                    new AnswerSpan(text.start(span.start()), text.end(span.end() - 1), span.type()))
            .toList();
    return new TeacherAnswer(
        AnsweredBy.PERSON,
        spans,
        example.isPartial() ? List.of() : List.copyOf(spec.labels().keySet()),
        UNTAUGHT);
  }

  static boolean isUsable(TeacherAnswer answer, TeacherSpec spec) {
    return answer.getBy() != AnsweredBy.NOBODY
        && !(spec.classifies() && answer.getSpans().isEmpty());
  }

  /** Under this id, a person's label can take the teacher's example back. */
  static String exampleId(Question question, TeacherSpec spec) {
    return spec.name() + "/" + question.key();
  }

  /**
   * An ordinary example, whose source is the teacher.
   *
   * @param modelLabels the model may know types that the teacher does not look for
   */
  public static Example example(
      TeacherAnswer answer, Question question, TeacherSpec spec, List<String> modelLabels) {
    String id = exampleId(question, spec);
    if (spec.classifies()) {
      List<@Nullable String> label = new ArrayList<>(List.of(answer.getSpans().get(0).getLabel()));
      return new Example(whole(question), label, null, 1, id, spec.name(), false);
    }
    boolean coversAll =
        answer.getCovers().size() == spec.labels().size()
            && modelLabels.stream()
                .map(SpanLabel::of)
                .allMatch(label -> label.isOutside() || spec.labels().containsKey(label.type()));
    return new Example(
        question.input(),
        labels(answer, question),
        coversAll ? null : answer.getCovers(),
        1,
        id,
        spec.name(),
        false);
  }

  private static Input whole(Question question) {
    return Input.of(null, List.of(question.text().value()), null, null, question.input().context());
  }

  private static List<@Nullable String> labels(TeacherAnswer answer, Question question) {
    return TextSpan.toLabels(
        question.text(),
        answer.getSpans().stream()
            .map(span -> new TextSpan(span.getStart(), span.getEnd(), span.getLabel(), null))
            .toList());
  }

  /**
   * The answer in place of the model's. The spans of rules stay, and so do the model's of any type
   * that the answer does not cover.
   *
   * @param keepsAll whether all of the model's spans stay, so that no answer can weaken a mask
   */
  static PredictionRecord prediction(
      TeacherAnswer answer,
      Question question,
      TeacherSpec spec,
      PredictionRecord model,
      boolean keepsAll) {
    Input input = spec.classifies() ? whole(question) : question.input();
    List<String> labels =
        spec.classifies()
            ? List.of(answer.getSpans().get(0).getLabel())
            : merged(labels(answer, question), answer, model, keepsAll);
    List<Prediction.Span> spans =
        Chunk.of(labels.stream().map(SpanLabel::of).toList()).stream()
            .map(chunk -> new Prediction.Span(chunk, 1))
            .toList();
    PredictionRecord reply =
        Predictions.of(
            new Prediction(input, labels, 0, 1, spans, null, null, null, null, null, true));
    reply.getSpans().replaceAll(span -> withFinder(span, answer, model));
    reply.setModel(model.getModel());
    reply.setVersion(model.getVersion());
    return reply;
  }

  private static List<String> merged(
      List<@Nullable String> taught,
      TeacherAnswer answer,
      PredictionRecord model,
      boolean keepsAll) {
    List<String> labels = new ArrayList<>(taught.stream().map(String::valueOf).toList());
    for (PredictedSpan span : model.getSpans()) {
      boolean byRule = "rule".equals(span.getFoundBy());
      for (int item = span.getTokenStart(); item < span.getTokenEnd(); item++) {
        if (byRule
            || (labels.get(item).equals(SpanLabel.OUTSIDE_LABEL)
                && (keepsAll || !answer.getCovers().contains(span.getLabel())))) {
          labels.set(item, (item == span.getTokenStart() ? "B-" : "I-") + span.getLabel());
        }
      }
    }
    return labels;
  }

  private static PredictedSpan withFinder(
      PredictedSpan span, TeacherAnswer answer, PredictionRecord model) {
    span.setFoundBy(answer.getBy().name().toLowerCase(Locale.ROOT));
    return model.getSpans().stream()
        .filter(
            own ->
                own.getTokenStart() == span.getTokenStart()
                    && own.getTokenEnd() == span.getTokenEnd()
                    && own.getLabel().equals(span.getLabel()))
        .filter(
            own ->
                "rule".equals(own.getFoundBy())
                    || answer.getSpans().stream()
                        .noneMatch(given -> given.getLabel().equals(own.getLabel())))
        .findFirst()
        .orElse(span);
  }
}
