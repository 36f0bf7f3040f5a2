package io.tagstream.streams.teacher;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.internal.TeacherAnswer;
import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.service.config.Config;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnswersTest {
  private static TeacherSpec spec(String task) throws IOException {
    Config config =
        new Config()
            .set("teachers.llm.url", "http://teacher.invalid")
            .set("teachers.llm.llm", "small")
            .set("teachers.llm.task", task)
            .set("teachers.llm.labels.A", "one")
            .set("teachers.llm.labels.B", "another");
    return config.teachers().spec("llm", config);
  }

  private static Example example(String task, String text, String content) throws IOException {
    TeacherSpec spec = spec(task);
    Question question = Question.of(Input.ofText(text), spec);
    TeacherAnswer answer = Answers.read(content.replace('\'', '"'), question, spec);
    return answer == null ? null : Answers.example(answer, question, spec, List.of());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Oslo to Oslo      | A=Oslo;B=Oslo  | B-A O B-B     |
      ann saw ann       | B=saw;A=ann    | O B-B B-A     |
      Rome then Oslo    | A=Oslo;B=Rome  | B-B O B-A     |
      to NEW  york      | a=New York     | O B-A I-A     |
      may May           | A=May          | O B-A         |
      Romeo in Rome     | A=Rome         | O O B-A       |
      to Oslo           | A=Bergen;B=to  | B-B O         | B
      to New York       | A=New York;B=York | O B-A I-A  | A
      to Oslo           | C=Oslo         | O O           |
      """)
  void spansArePlacedTolerantly(String text, String quoted, String labels, String covers)
      throws IOException {
    String spans =
        Arrays.stream(quoted.split(";"))
            .map(span -> span.replaceFirst("(.*)=(.*)", "{'label':'$1','text':'$2'}"))
            .collect(Collectors.joining(","));
    Example example = example("spans", text, "{'spans':[" + spans + "]}");
    assertThat(example.labels()).containsExactly(labels.split(" "));
    assertThat(example.covers()).isEqualTo(covers == null ? null : List.of(covers));
    assertThat(example).returns("llm", Example::source).returns(false, Example::correction);
  }

  @ParameterizedTest
  @ValueSource(strings = {"```json\n%s\n```", "<think>{maybe}</think> %s", "Here it is: %s Done."})
  void theObjectIsFoundAmongOtherText(String frame) throws IOException {
    assertThat(
            example("spans", "to Oslo", frame.formatted("{'spans':[{'text':'Oslo','label':'A'}]}"))
                .labels())
        .containsExactly("O", "B-A");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "no",
        "{'spans':[{'text':'Os",
        "{'entities':[]}",
        "{'spans':['Oslo']}",
        "{'label':'C'}"
      })
  void anotherFormTeachesNothing(String content) throws IOException {
    assertThat(example("spans", "to Oslo", content)).isNull();
    assertThat(example("classes", "to Oslo", content)).isNull();
  }

  @Test
  void aClassIsOneLabelForTheWholeText() throws IOException {
    Example example = example("classes", "to Oslo", "{'label':'b'}");
    assertThat(example.input().tokens()).containsExactly("to Oslo");
    assertThat(example.labels()).containsExactly("B");
  }
}
