package io.tagstream.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.data.Input;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BuiltinTest {
  private static String found(String rule, String text) {
    Input input = Input.ofText(text);
    return Rules.parse("- {label: X, builtin: " + rule + "}").match(input).stream()
        .map(match -> input.text().slice(match.chunk().start(), match.chunk().end()))
        .collect(Collectors.joining(" + "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      email | Write to o'neil.j+tag@mail.example.co.uk. | o'neil.j+tag@mail.example.co.uk
      email | <jörg@münchen.de>, 'a@b.io'               | jörg@münchen.de + a@b.io
      email | @handle, root@localhost, 3@4.50 | ``
      phone | call (202) 456-1111 or +44 20 7946 0958.  | (202) 456-1111 + +44 20 7946 0958
      phone | order 1234567, on 2024-01-15, 000-000-0000 | ``
      `phone, region: gb` | ring 020 7946 0958          | 020 7946 0958
      card  | 4111 1111 1111 1111 12/29                 | 4111 1111 1111 1111
      card  | 4111-1111-1111-1111 123                   | 4111-1111-1111-1111
      card  | amex 378282246310005, 5555555555554444    | 378282246310005 + 5555555555554444
      card  | 4111111111111111 5555555555554444         | 4111111111111111 + 5555555555554444
      card  | 4111 1111 1111 1112, 0000000000000000     | ``
      card  | at 1700000000004, 0.4111111111111111, x4111111111111111 | ``
      iban  | pay GB82 WEST 1234 5698 7654 32 by Friday | GB82 WEST 1234 5698 7654 32
      iban  | (de89370400440532013000)                  | de89370400440532013000
      iban  | GB82 WEST 1234 5698 7654 33               | ``
      ip    | from 10.0.0.1:22, and 061.092.085.098.    | 10.0.0.1 + 061.092.085.098
      ip    | [2001:db8::8a2e:370:7334]:80 ::1 fe80::1: up | 2001:db8::8a2e:370:7334 + ::1 + fe80::1
      ip    | 256.1.1.1 1.2.3.4.5 12:30:45 std::bad v1.2.3.4 | ``
      url   | (see https://a.example/x?y=1#z), www.b.example. | https://a.example/x?y=1#z + www.b.example
      url   | http://a.example/Java_(language)!         | http://a.example/Java_(language)
      url   | http:// and main.py                       | ``
      uuid  | id=123E4567-e89b-12d3-a456-426614174000;  | 123E4567-e89b-12d3-a456-426614174000
      uuid  | 123e4567-e89b-12d3-a456-4266141740001     | ``
      mac   | 00:1A:2b:3c:4d:5e 00-1a-2b-3c-4d-5e 001a.2b3c.4d5e | 00:1A:2b:3c:4d:5e + 00-1a-2b-3c-4d-5e + 001a.2b3c.4d5e
      mac   | 00:1a:2b:3c:4d 00:1a:2b:3c:4d:5e:6f:70    | ``
      secret | DB_PASSWORD=hunter2 user=bob             | hunter2
      secret | {"api_key": "two words", "n": 1}         | two words
      secret | postgres://bob:s3cret@db/x               | s3cret
      secret | Authorization: Bearer abcdefghij0123456789 | abcdefghij0123456789
      email | write to...bob@example.com | bob@example.com
      phone | call (415) 555-2671 24 hours | (415) 555-2671
      phone | room 12 415 555 2671 | 415 555 2671
      phone | tel 415–555–2671 | 415–555–2671
      card  | order A123 4111 1111 1111 1111 100USD | 4111 1111 1111 1111
      card  | 4111.1111.1111.1111 or 5555  5555  5555  4444 | 4111.1111.1111.1111 + 5555  5555  5555  4444
      ip    | src:2001:db8::1 IPv6:2001:db8::2 10.0.0.1.443 > | 2001:db8::1 + 2001:db8::2 + 10.0.0.1
      mac   | mac:00:1a:2b:3c:4d:5e device:00:1a:2b:3c:4d:5f | 00:1a:2b:3c:4d:5e + 00:1a:2b:3c:4d:5f
      secret | password   =  aaaa DB_PASS=bbbb SECRET_KEY_BASE=cccc | aaaa + bbbb + cccc
      secret | "password" => "a" token := 'b' --password cccc | a + b + cccc
      secret | {\\"password\\":\\"a b\\"} <password>cccc</password> | a b + cccc
      secret | ?password=Tr0ub&dor3;x&user=bob&token=abcd, then | Tr0ub&dor3;x + abcd
      secret | password="cut short | cut short
      secret | the token expired, and the password is wrong | ``
      """)
  void findsWhatChecksOutAndNothingElse(String rule, String text, String expected) {
    assertThat(found(rule, text)).isEqualTo(expected);
  }

  /** Built from pieces, so that no scanner takes this file for a leak. */
  @ParameterizedTest
  @CsvSource({
    "AKIA, 16",
    "ghp_, 36",
    "glpat-, 20",
    "xoxb-, 24",
    "sk-, 40",
    "sk_live_, 24",
    "AIza, 35",
    "eyJhbGciOiJIUzI1NiJ9.e30., 43"
  })
  void findsKeysByTheirIssuersShape(String prefix, int length) {
    String key = prefix + "A1".repeat(length).substring(0, length);
    assertThat(found("secret", "using " + key + " now")).isEqualTo(key);
  }

  @Test
  void aPrivateKeyIsFoundWholeEvenIfItIsCutShort() {
    String start = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIB\nabc";
    String whole = start + "\n-----END RSA PRIVATE KEY-----";
    assertThat(found("secret", "key " + whole + " ok")).isEqualTo(whole);
    assertThat(found("secret", "key " + start)).isEqualTo(start);
  }

  @ParameterizedTest
  @EnumSource
  void noTextMakesARecogniserFail(Builtin builtin) {
    Random random = new Random(1);
    String[] pieces = {
      "1", "4111", "0", "a", "GB82", " ", ".", ":", "-", "@", "/", "://", "(", "+", "😀", "token=",
      "\"", "\n", "٣"
    };
    for (int round = 0; round < 300; round++) {
      String text =
          random
              .ints(random.nextInt(40), 0, pieces.length)
              .mapToObj(i -> pieces[i])
              .collect(Collectors.joining());
      builtin
          .finder("")
          .find(
              text,
              (start, end) ->
                  assertThat(end).as(text).isGreaterThan(start).isLessThanOrEqualTo(text.length()));
    }
  }
}
