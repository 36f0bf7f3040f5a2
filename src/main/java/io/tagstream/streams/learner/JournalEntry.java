package io.tagstream.streams.learner;

import io.tagstream.avro.ExampleRecord;
import io.tagstream.avro.internal.Routed;
import io.tagstream.data.Example;
import io.tagstream.io.Records;
import io.tagstream.model.training.Model;
import io.tagstream.streams.common.SourceRecord;
import java.util.function.Consumer;

/** Applies an example in the journal to a model, the same way live and in a rollback. */
final class JournalEntry {
  private JournalEntry() {}

  /** Gives the entry's example to the learning and returns true, or has the model forget an id. */
  static boolean apply(Routed entry, Model model, Consumer<Example> learning) {
    ExampleRecord record = Records.EXAMPLES.decode(SourceRecord.plain(entry));
    String forgotten = Records.forgottenId(record);
    if (forgotten == null) {
      learning.accept(Records.example(record));
    } else {
      model.forget(forgotten);
    }
    return forgotten == null;
  }
}
