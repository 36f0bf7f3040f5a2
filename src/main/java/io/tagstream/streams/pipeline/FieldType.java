package io.tagstream.streams.pipeline;

import com.google.re2j.Pattern;
import io.tagstream.data.Refusal;
import io.tagstream.rules.PatternFinder;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.commons.validator.routines.InetAddressValidator;
import org.jspecify.annotations.Nullable;

/** What the values of one label must be in a flat record. */
public final class FieldType {
  static final FieldType TEXT =
      new FieldType("text", Schema.create(Schema.Type.STRING), text -> text);

  static final FieldType LIST =
      new FieldType("list", Schema.createArray(Schema.create(Schema.Type.STRING)), text -> text);

  private static final int MAX_NUMBER_CHARS = 100;

  private final String expected;
  private final Schema schema;
  private final Function<String, @Nullable Object> conversion;

  private FieldType(String expected, Schema schema, Function<String, @Nullable Object> conversion) {
    this.expected = expected;
    this.schema = schema;
    this.conversion = conversion;
  }

  /** From a value of the setting {@code types}. */
  public static FieldType of(String setting) {
    return switch (setting.strip().toLowerCase(Locale.ROOT)) {
      case "integer" ->
          new FieldType("an integer", Schema.create(Schema.Type.LONG), FieldType::integer);
      case "number" ->
          new FieldType("a number", Schema.create(Schema.Type.DOUBLE), FieldType::number);
      case "ip" -> checked("an IP address", InetAddressValidator.getInstance()::isValid);
      case "list" -> LIST;
      default -> checked("a match of " + Refusal.quote(setting), pattern(setting)::matches);
    };
  }

  private static FieldType checked(String expected, Predicate<String> valid) {
    return new FieldType(expected, TEXT.schema, text -> valid.test(text) ? text : null);
  }

  private static Pattern pattern(String setting) {
    // One plain word is a misspelled type, and would make every record doubtful.
    if (setting.strip().matches("\\w*")) {
      throw new Refusal(
          "a type must be integer, number, ip, list or a pattern, not " + Refusal.quote(setting));
    }
    return PatternFinder.compile(setting);
  }

  private static @Nullable Long integer(String text) {
    try {
      return Long.valueOf(text);
    } catch (NumberFormatException e) {
      return null;
    }
  }

  private static @Nullable Double number(String text) {
    try {
      double value =
          text.length() > MAX_NUMBER_CHARS ? Double.NaN : new BigDecimal(text).doubleValue();
      return Double.isFinite(value) ? value : null;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** Null if the text is not of this type. */
  @Nullable Object convert(String text) {
    return conversion.apply(text);
  }

  /** The type in words. */
  String expected() {
    return expected;
  }

  Schema schema() {
    return schema;
  }
}
