package io.tagstream.io;

import io.tagstream.avro.EventRecord;
import io.tagstream.avro.TaggedEventRecord;
import io.tagstream.data.Input;
import io.tagstream.data.Item;
import java.util.List;

/** The records of event streams. */
public final class Events {
  public static final Codec<EventRecord> CODEC = new Codec<>(EventRecord::new);
  public static final Codec<TaggedEventRecord> TAGGED = new Codec<>(TaggedEventRecord::new);

  private Events() {}

  public static Input input(List<EventRecord> events) {
    return Item.input(
        events.stream().map(event -> new Item(event.getToken(), event.getFeatures())).toList());
  }
}
