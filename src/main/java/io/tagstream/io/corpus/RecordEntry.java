package io.tagstream.io.corpus;

import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Example;
import io.tagstream.data.Refusal;
import io.tagstream.io.Records;
import org.jspecify.annotations.Nullable;

/** One of this project's own records, as JSON. */
record RecordEntry(long line, byte[] source) implements Entry {
  @Override
  public Example example() {
    return Records.example(Records.EXAMPLES.decode(source));
  }

  @Override
  public RequestRecord request() {
    return Records.REQUESTS.decode(source);
  }

  @Override
  public @Nullable String id() {
    return only("id").getId();
  }

  @Override
  public @Nullable String model() {
    return only("model").getModel();
  }

  /** One field can be read where another is wrong. */
  private RequestRecord only(String field) {
    try {
      return Records.REQUESTS.decode(source, field::equals);
    } catch (Refusal e) {
      return new RequestRecord();
    }
  }
}
