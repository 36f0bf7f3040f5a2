package io.tagstream.model.settings;

import io.tagstream.data.Refusal;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * A named value that users can set.
 *
 * @param expected what it takes, in words
 * @param canonical normalises a value, or throws {@code IllegalArgumentException}
 */
public record Setting(
    String name, String defaultValue, String expected, UnaryOperator<String> canonical) {

  public static Setting choice(String name, List<String> choices) {
    return new Setting(
        name,
        choices.get(0),
        "one of " + String.join(", ", choices),
        value -> {
          String choice = value.strip().toLowerCase(Locale.ROOT);
          return require(choices.contains(choice), choice);
        });
  }

  public static Setting integer(String name, long fallback, long min, long max) {
    return new Setting(
        name,
        Long.toString(fallback),
        "a whole number from " + min + " to " + max,
        value -> {
          long number = Long.parseLong(value.strip());
          return require(number >= min && number <= max, Long.toString(number));
        });
  }

  public static Setting number(String name, String fallback, String min, String max) {
    return new Setting(
        name,
        fallback,
        "a number from " + min + " to " + max,
        value -> {
          float number = Float.parseFloat(value);
          require(number >= Float.parseFloat(min) && number <= Float.parseFloat(max), value);
          return new BigDecimal(number)
              .round(new MathContext(6))
              .stripTrailingZeros()
              .toPlainString();
        });
  }

  public static Setting matching(String name, String fallback, String expected, String pattern) {
    return new Setting(name, fallback, expected, value -> require(value.matches(pattern), value));
  }

  /** A length of time with its unit, or 0. */
  public static Setting duration(String name, String fallback) {
    return new Setting(
        name,
        fallback,
        "a time of at most ten years, such as 500ms, 5s, 30m, 24h or 7d, or 0",
        value -> {
          String time = value.replace(" ", "").toLowerCase(Locale.ROOT);
          return require(toDuration(time).toDays() <= 3_660, time);
        });
  }

  /** The value of a {@link #duration} setting. */
  public static Duration toDuration(String value) {
    Matcher time = Pattern.compile("0|(\\d{1,12})(ms|s|m|h|d)").matcher(value);
    require(time.matches(), value);
    return time.group(1) == null
        ? Duration.ZERO
        : Duration.of(
            Long.parseLong(time.group(1)),
            switch (time.group(2)) {
              case "ms" -> ChronoUnit.MILLIS;
              case "s" -> ChronoUnit.SECONDS;
              case "m" -> ChronoUnit.MINUTES;
              case "h" -> ChronoUnit.HOURS;
              default -> ChronoUnit.DAYS;
            });
  }

  /** The content of a file, whatever its line ends. */
  public static Setting lines(String name) {
    return new Setting(
        name,
        "",
        "text",
        value ->
            value.replace("\uFEFF", "").lines().collect(Collectors.joining("\n")).stripTrailing());
  }

  private static String require(boolean valid, String value) {
    if (!valid) {
      throw new IllegalArgumentException(value);
    }
    return value;
  }

  /** The value in canonical form; an invalid one is refused. */
  public String check(String value) {
    try {
      return canonical.apply(value);
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          "setting " + name + " must be " + expected + ", not " + Refusal.quote(value));
    }
  }

  /** The refusal of a name that is no setting. */
  public static Refusal unknown(String name, Collection<String> known) {
    return new Refusal("unknown setting " + Refusal.quote(name) + hint(name, known));
  }

  /** Names what was probably meant by a wrong name, to end a message; or is empty. */
  public static String hint(String name, Collection<String> known) {
    Stream<String> inSection =
        known.stream()
            .filter(other -> other.endsWith("." + name) || other.startsWith(name + "."))
            .sorted(
                Comparator.comparingInt((String other) -> other.split("\\.").length)
                    .thenComparing(Comparator.naturalOrder()));
    Stream<String> misspelled =
        known.isEmpty()
            ? Stream.empty()
            : Stream.of(nearest(name, known)).filter(other -> isMisspelling(name, other));
    return Stream.concat(inSection, misspelled)
        .findFirst()
        .map(meant -> "; the nearest is " + Refusal.quote(meant))
        .orElse("");
  }

  /**
   * Whether at most a third of the letters differ, or just two have swapped. The parts between dots
   * that the two names share do not count.
   */
  private static boolean isMisspelling(String typed, String meant) {
    String one = withoutParts(typed, meant);
    String other = withoutParts(meant, typed);
    int distance = editDistance(one, other);
    return distance * 3 <= Math.max(one.length(), other.length())
        || (distance == 2
            && Arrays.equals(one.chars().sorted().toArray(), other.chars().sorted().toArray()));
  }

  private static String withoutParts(String name, String other) {
    List<String> shared = List.of(other.split("\\."));
    return Stream.of(name.split("\\."))
        .filter(part -> !shared.contains(part))
        .collect(Collectors.joining("."));
  }

  /** The inverse of {@link #toList}. */
  public static String fromList(Collection<String> values) {
    // The space keeps a value's last backslash from joining it to the next.
    return values.stream()
        .map(value -> value.replace(",", "\\,") + (value.endsWith("\\") ? " " : ""))
        .collect(Collectors.joining(","));
  }

  /** The values of a setting that is a list. A comma within one has a backslash before it. */
  public static List<String> toList(String value) {
    return Pattern.compile("(?<!\\\\),")
        .splitAsStream(value)
        .map(entry -> entry.strip().replace("\\,", ","))
        .filter(entry -> !entry.isEmpty())
        .toList();
  }

  public static String nearest(String name, Collection<String> known) {
    return Collections.min(
        new TreeSet<>(known), Comparator.comparingInt(other -> editDistance(name, other)));
  }

  public static int editDistance(String one, String other) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(one.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
  }
}
