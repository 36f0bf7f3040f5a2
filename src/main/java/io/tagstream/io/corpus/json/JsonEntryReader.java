package io.tagstream.io.corpus.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.tagstream.data.Refusal;
import io.tagstream.io.Records;
import io.tagstream.io.corpus.common.CorpusOptions;
import io.tagstream.io.corpus.common.Cursor;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.io.corpus.common.EntryReader;
import io.tagstream.io.corpus.common.FileFormat;
import io.tagstream.io.corpus.common.Line;
import io.tagstream.io.corpus.common.RefusedEntry;
import io.tagstream.io.corpus.tools.DoccanoRecord;
import io.tagstream.io.corpus.tools.LabelStudioRecord;
import io.tagstream.io.corpus.tools.ProdigyRecord;
import io.tagstream.io.corpus.tools.ToolEntry;
import io.tagstream.io.corpus.tools.ToolRecord;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts JSON into this project's records, or into the tasks of an annotation tool. */
public final class JsonEntryReader implements EntryReader {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private final JsonSplitter values;
  private final boolean labelled;
  private final List<String> textFields;
  private FileFormat format;
  private long skipped;

  public JsonEntryReader(
      Cursor cursor, FileFormat format, CorpusOptions options, boolean labelled) {
    this.values = new JsonSplitter(cursor);
    this.format = format;
    this.labelled = labelled;
    this.textFields = options.columns();
  }

  @Override
  public @Nullable Entry next() throws IOException {
    for (Line value = values.next(); value != null; value = values.next()) {
      Entry entry = entry(value);
      if (entry != null) {
        return entry;
      }
      skipped++;
    }
    return null;
  }

  @Override
  public long skipped() {
    return skipped;
  }

  /** Null for a task to skip, which can be decided only by parsing it here. */
  private @Nullable Entry entry(Line value) throws IOException {
    if (value.isTooLong()) {
      return RefusedEntry.tooLong(value);
    }
    if (!value.isUtf8()) {
      return new RefusedEntry(value.numberOfFirstNotUtf8(), value.bytes(), Line.NOT_UTF8);
    }
    if (format == FileFormat.JSONL) {
      return new RecordEntry(value);
    }
    JsonNode json;
    try {
      json = parse(value);
    } catch (Refusal e) {
      return new RefusedEntry(value.number(), value.bytes(), e.reason());
    }
    format = format == FileFormat.JSON ? recognise(json) : format;
    ToolRecord task = task(json);
    if (task == null) {
      return new RecordEntry(value);
    }
    boolean wanted = !task.isDiscarded() && (task.isAnnotated() || !labelled);
    return wanted ? new ToolEntry(value.number(), value.bytes(), task) : null;
  }

  private static JsonNode parse(Line value) throws IOException {
    // Reading no field still checks for one well-formed object, with the same errors as for any
    // record.
    Records.REQUESTS.decode(value.bytes(), field -> false);
    try {
      return MAPPER.readTree(value.bytes());
    } catch (JsonProcessingException e) {
      throw new Refusal("not valid JSON: " + Refusal.printable(e.getOriginalMessage()));
    }
  }

  private static FileFormat recognise(JsonNode json) {
    if (LabelStudioRecord.matches(json)) {
      return FileFormat.LABEL_STUDIO;
    }
    if (ProdigyRecord.matches(json)) {
      return FileFormat.PRODIGY;
    }
    return DoccanoRecord.matches(json) ? FileFormat.DOCCANO : FileFormat.JSONL;
  }

  private @Nullable ToolRecord task(JsonNode json) {
    return switch (format) {
      case DOCCANO -> new DoccanoRecord(json);
      case LABEL_STUDIO ->
          new LabelStudioRecord(json, textFields.isEmpty() ? null : textFields.get(0));
      case PRODIGY -> new ProdigyRecord(json);
      default -> null;
    };
  }
}
