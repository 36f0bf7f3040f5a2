package io.tagstream.model.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import io.tagstream.data.Refusal;
import io.tagstream.data.Samples;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelRenamesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      TOWN=CITY         | B-TOWN I-TOWN O S-TOWN B-TOWNS | B-CITY I-CITY O S-CITY B-TOWNS
      A=C, B=D          | B-A B-B ?                      | B-C B-D ?
      A=C, B=C          | B-A B-B                        | B-C B-C
      A=, B=O           | B-A I-A B-B B-C                | O O O B-C
      NN=NOUN, X=       | NN X VB                        | NOUN ? VB
      USER=B-USER       | USER O                         | B-USER O
      """)
  void labelsAreRenamedMergedAndDropped(String renames, String before, String after) {
    assertThat(
            LabelRenames.parse(renames)
                .apply(Samples.tagged(before.replace('?', 'x'), before))
                .labels())
        .isEqualTo(Samples.words(after));
  }

  @Test
  void tagsAndCoversAreRenamedToo() {
    Example example =
        new Example(
            Input.ofText("a"),
            List.of(),
            List.of("a", "b", "c"),
            1,
            null,
            null,
            false,
            List.of("a", "c"));

    assertThat(LabelRenames.parse("a=b,c=").apply(example))
        .extracting(Example::tags, Example::covers)
        .containsExactly(List.of("b"), List.of("b"));
  }

  @Test
  void renamingBackLeavesOnlyTheNameThatWasUsedBetween() {
    assertThat(LabelRenames.parse("A=B").then(LabelRenames.parse("B=A")).text()).isEqualTo("B=A");
  }

  @ParameterizedTest
  @ValueSource(strings = {"A", "=B", "A=B,A=C", "A=B,B=A", "A=B,B=C"})
  void aMistakeIsRefused(String renames) {
    assertThatThrownBy(() -> LabelRenames.parse(renames)).isInstanceOf(Refusal.class);
  }
}
