package io.tagstream.rules;

import static io.tagstream.data.Samples.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Input;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesTest {
  private static List<String> matches(String yaml, Input input) {
    return Rules.parse(yaml).match(input).stream()
        .map(
            match ->
                match.chunk().type()
                    + "="
                    + String.join(
                        " ", input.tokens().subList(match.chunk().start(), match.chunk().end())))
        .toList();
  }

  private static List<String> matches(String yaml, String text) {
    return matches(yaml, Input.ofText(text));
  }

  @Test
  void aMatchThatEndsInsideATokenTakesAllOfIt() {
    assertThat(matches("- {label: A, pattern: 'RD-\\d{2}'}", "😀 ORD-123456 x"))
        .containsExactly("A=ORD - 123456");
    assertThat(matches("- {label: A, pattern: '\\d+'}", Input.ofTokens(List.of("a", "uid=0", "b"))))
        .containsExactly("A=uid=0");
  }

  @Test
  void theLongerMatchWinsAndTheOtherKeepsWhatIsLeft() {
    assertThat(
            matches(
                "[{label: A, pattern: a b}, {label: B, pattern: b c d}, {label: C, pattern: c}]",
                "a b c d"))
        .containsExactly("A=a", "B=b c d");
  }

  @Test
  void aRuleThatAlwaysHoldsComesBeforeAHintAndAnEarlierRuleBeforeALaterOne() {
    assertThat(
            matches(
                "[{label: H, pattern: a b c, strength: hint}, {label: A, pattern: b}, {label: B, pattern: b}]",
                "a b c"))
        .containsExactly("H=a", "A=b", "H=c");
  }

  @Test
  void aGroupNamedSpanLeavesItsContextOut() {
    assertThat(matches("- {label: USER, pattern: 'user (?P<span>\\w+)'}", "invalid user bob"))
        .containsExactly("USER=bob");
  }

  @Test
  void aPatternThatWouldBacktrackForEverEnds() {
    assertThat(matches("- {label: A, pattern: '(a+)+b'}", "a".repeat(50_000))).isEmpty();
  }

  @Test
  void aPatternWhoseEverySearchReadsToTheEndIsStopped() {
    assertThat(matches("- {label: A, pattern: 'a*b|a'}", "a".repeat(100))).hasSize(1);
    assertRefused(
        () -> matches("- {label: A, pattern: 'a*b|a'}", "a".repeat(50_000)), "more specific");
  }

  @Test
  void theCanonicalFormHoldsItsWordListsAndIsStable() {
    String yaml =
        "\uFEFFRules:\r\n\r\n  - Label: CITY\r\n    words: cities.csv\r\n    strength: Hint\r\n  - {label: no, pattern: '\"\\d'}\r\n";
    String canonical =
        RulesFile.canonical(
            yaml, Map.of("cities.csv", "\uFEFFOslo\r\n\r\n\"St. Louis\",US\r\nyes\r\n")::get);
    assertThat(canonical.lines()).hasSize(2);
    assertThat(RulesFile.canonical(canonical)).isEqualTo(canonical);
    assertThat(matches(canonical, "OSLO, yes, st louis, st. louis \"1"))
        .containsExactly("CITY=OSLO", "CITY=yes", "CITY=st . louis", "no=\" 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "# none yet", "rules:", "rules: []"})
  void aFileWithoutRulesIsEmpty(String yaml) {
    assertThat(RulesFile.canonical(yaml)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {label: A}                                | one of builtin, pattern and words
      {label: A, builtin: email, pattern: a}    | builtin and pattern
      {builtin: email}                          | needs a label
      {label: B-A, builtin: email}              | a span type
      {label: A, builtin: mail}                 | choose from email
      {label: A, builtin: email, strenght: hint} | no key 'strenght'
      {label: A, builtin: email, strength: weak} | always or hint
      {label: A, builtin: phone, region: UK}    | two letters
      {label: A, builtin: ip, region: GB}       | only with builtin: phone
      {label: A, pattern: '(a'}                 | missing closing
      {label: A, pattern: 'a(?=b)'}             | look-around
      {label: A, pattern: 'a*'}                 | empty text
      {label: A, pattern: "\\d"}                | single quotes
      {label: A, pattern: [a-z]}                | single quotes
      {label: A, pattern: '((a{999}){999}){999}'} | too large
      {label: A, words: []}                     | empty
      {label: A, words: cities.txt}             | must be a list
      just text                                 | a mapping
      """)
  void aBadRuleIsRefusedWithItsLine(String rule, String cause) {
    assertRefused(
        () -> Rules.parse("rules:\n  - {label: OK, builtin: url}\n  - " + rule), "line 3", cause);
  }
}
