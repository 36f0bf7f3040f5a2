package io.tagstream.streams.common;

import io.tagstream.io.Binary;
import io.tagstream.io.Envelope;
import io.tagstream.model.VectorTables;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.vectors.WordVectors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;

/**
 * What {@code model create} uploads: settings, and the table of vectors if they name a user's.
 *
 * @param table keeps that table loaded
 */
public record NewModel(Map<String, String> settings, WordVectors table) {
  private static final Envelope FORMAT = new Envelope("new model", "tagstream new model\n", 1);

  /** A user's table must be loaded. */
  public static NewModel of(Map<String, String> settings) {
    String vectors = settings.getOrDefault("vectors", "none");
    return new NewModel(
        settings,
        vectors.startsWith(ModelSettings.DIGEST_PREFIX)
            ? VectorTables.get(vectors, VectorTables.Source.NONE)
            : WordVectors.NONE);
  }

  public void write(OutputStream stream) throws IOException {
    FORMAT.write(
        stream,
        out -> {
          Binary.writeMap(out, settings);
          table.write(out);
        });
  }

  public static NewModel read(InputStream stream) throws IOException {
    return FORMAT.read(
        stream,
        in -> new NewModel(Binary.readMap(in), VectorTables.share(WordVectors.read(in)).table()));
  }
}
