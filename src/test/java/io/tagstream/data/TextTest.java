package io.tagstream.data;

import static io.tagstream.data.Samples.assertRefused;
import static io.tagstream.data.Samples.words;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      Don't pay $3.50, Zoë! | Don ' t pay $ 3 . 50 , Zoë !
      sshd[42]: uid=0 /var/log 10.0.0.1:22 | sshd [ 42 ] : uid = 0 / var / log 10 . 0 . 0 . 1 : 22
      我在Berlin住了30年。 | 我 在 Berlin 住 了 30 年 。
      コーヒーCafeへ | コ ー ヒ ー Cafe へ
      ｺｰﾋｰCafe | ｺ ｰ ﾋ ｰ Cafe
      서울에 | 서 울 에
      ที่นี่ดี | ที่ นี่ ดี
      नमस्ते दुनिया | नमस्ते दुनिया
      hi👍🏽👨‍👩‍👧🇩🇪🇫🇷❤️ok | hi 👍🏽 👨‍👩‍👧 🇩🇪 🇫🇷 ❤️ ok
      𝐛𝐨𝐥𝐝 type | 𝐛𝐨𝐥𝐝 type
      """)
  void cutsIntoTokens(String text, String tokens) {
    assertThat(Text.tokenise(text).tokens()).isEqualTo(words(tokens));
  }

  @Test
  void everyKindOfSpaceSeparates() {
    assertThat(Text.tokenise("\uFEFFa\tb\r\nc\u00A0d\u3000e\u200Bf ").tokens())
        .isEqualTo(words("a b c d e f"));
    assertThat(Text.tokenise(" \n").tokens()).isEmpty();
  }

  @Test
  void offsetsCountCodePointsAndLoseNothing() {
    int[] alphabet = "ab 1.\n我😀𠀀\u0301🇩".codePoints().toArray();
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      int[] points = random.ints(12, 0, alphabet.length).map(i -> alphabet[i]).toArray();
      String value = new String(points, 0, points.length);
      Text text = Text.tokenise(value);
      Text aligned = Text.align(value, text.tokens());
      assertThat(String.join("", text.tokens())).isEqualTo(value.replaceAll("\\s", ""));
      for (int token = 0; token < text.size(); token++) {
        assertThat(new String(points, text.start(token), text.end(token) - text.start(token)))
            .isEqualTo(text.tokens().get(token));
        assertThat(aligned.start(token)).isEqualTo(text.start(token));
      }
    }
  }

  @Test
  void knowsWhereSpacesWere() {
    Text text = Text.tokenise("uid=0 ok");
    assertThat(IntStream.range(0, 4).mapToObj(text::isAttached))
        .containsExactly(false, true, true, false);
  }

  @Test
  void refusesTokensThatAreNotInTheText() {
    assertRefused(() -> Text.align("one two", words("two one")), "tokens[1]", "'one'");
  }

  @Test
  void takesItemsUpToTheLimit() {
    assertThat(Text.tokenise(".".repeat(Limits.ITEMS)).size()).isEqualTo(Limits.ITEMS);
    assertRefused(() -> Text.tokenise(".".repeat(Limits.ITEMS + 1)), "too many items");
  }
}
