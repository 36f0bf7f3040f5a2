package io.tagstream.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.avro.internal.TeacherAnswer;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import io.tagstream.eval.LabelSummary;
import io.tagstream.service.config.Config;
import io.tagstream.streams.teacher.Answers;
import io.tagstream.streams.teacher.CallResult;
import io.tagstream.streams.teacher.ChatClient;
import io.tagstream.streams.teacher.Prompt;
import io.tagstream.streams.teacher.Question;
import io.tagstream.streams.teacher.TeacherSpec;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Tries a teacher without running it.",
    subcommands = TeacherCommand.Try.class)
final class TeacherCommand {

  @Command(
      name = "try",
      description =
          "Makes one call, and shows the prompt, the answer and the spans. It needs no Kafka.")
  static final class Try implements Action {
    @Parameters(paramLabel = "NAME", description = "A teacher of the configuration.")
    private String name;

    @Option(
        names = "--text",
        required = true,
        paramLabel = "TEXT",
        description = "The text to ask about.")
    private String text;

    @Mixin private SettingOptions settings;

    @Override
    public void run(Terminal terminal) throws IOException {
      Config config = settings.config();
      TeacherSpec spec = config.teachers().spec(name, config);
      Question question = Question.of(Input.ofText(text), spec);
      if (question == null) {
        throw new UsageException(
            "--text must have words, and at most " + Question.MAX_CHARS + " characters");
      }
      ChatClient client = new ChatClient(spec, System::getenv);
      JsonNode request = Prompt.request(spec, List.of(), text);
      for (JsonNode message : request.path("messages")) {
        print(message.path("role").asText(), message.path("content").asText(), terminal);
      }
      CallResult result = client.call(request).join();
      if (result.outcome() != CallResult.Outcome.ANSWERED) {
        throw new Refusal(
            "teacher "
                + name
                + ": "
                + result.text()
                + (result.detail().isEmpty() ? "" : ". It says: " + result.detail()));
      }
      print(
          "answer, for " + result.promptTokens() + " + " + result.completionTokens() + " tokens",
          result.text(),
          terminal);
      TeacherAnswer answer = Answers.read(result.text(), question, spec);
      if (answer == null) {
        throw new Refusal("teacher " + name + ": its answer is not the JSON that was asked for");
      }
      Example example = Answers.example(answer, question, spec, List.of());
      print(
          spec.classifies() ? "label" : "spans",
          LabelSummary.of(example.input(), example.labels()),
          terminal);
      List<String> covers = example.covers();
      if (covers != null) {
        print(
            "unknown, as a span is not in the text",
            String.join(
                ", ",
                spec.labels().keySet().stream().filter(label -> !covers.contains(label)).toList()),
            terminal);
      }
    }

    private static void print(String title, String content, Terminal terminal) throws IOException {
      terminal.print("%s:", title);
      for (String line : content.lines().toList()) {
        terminal.print("%s", ("  " + Refusal.printable(line)).stripTrailing());
      }
    }
  }
}
