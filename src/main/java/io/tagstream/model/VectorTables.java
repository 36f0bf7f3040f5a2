package io.tagstream.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tagstream.data.Refusal;
import io.tagstream.io.Envelope;
import io.tagstream.io.corpus.InputFile;
import io.tagstream.io.corpus.VectorTextFile;
import io.tagstream.model.settings.ModelSettings;
import io.tagstream.vectors.WordVectors;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The tables that the setting {@code vectors} names. A process holds one copy of each, for as long
 * as some model uses it. A user's table is named by its digest.
 */
public final class VectorTables {
  /** A compact table on its own: in the jar, in a file, or on its way to a tagger. */
  public static final Envelope FORMAT = new Envelope("table of vectors", "tagstream vectors\n", 1);

  private static final Map<String, WeakReference<WordVectors>> LOADED = new ConcurrentHashMap<>();

  private VectorTables() {}

  /** Where a user's table is kept while snapshots and published versions only name it. */
  public interface Source {
    Source NONE =
        name -> {
          throw new Refusal("the table of vectors " + name + " is missing");
        };

    /** The table in {@link #FORMAT}. */
    InputStream open(String name) throws IOException;
  }

  /** Loaded when first used. */
  private static final class English {
    static final WordVectors TABLE = load();

    private static WordVectors load() {
      try (InputStream in =
          requireNonNull(
              VectorTables.class.getResourceAsStream("/io/tagstream/vectors/english.vectors"))) {
        return FORMAT.read(in, WordVectors::read);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** A table and its name. The name can be used for as long as this is reachable. */
  public record Named(String name, WordVectors table) {}

  /** Reads a file in text form or in {@link #FORMAT}, gzipped or not, and shares its table. */
  public static Named load(String file) {
    return share(read(file, Long.MAX_VALUE));
  }

  /** The table of a file, which keeps only so many first words if it is in text form. */
  public static WordVectors read(String file, long maxWords) {
    return InputFile.read(
        file,
        content -> {
          byte[] magic = FORMAT.magic().getBytes(UTF_8);
          content.mark(magic.length);
          boolean compact = Arrays.equals(content.readNBytes(magic.length), magic);
          content.reset();
          return compact
              ? FORMAT.read(content, WordVectors::read)
              : VectorTextFile.read(content, maxWords);
        });
  }

  /** Makes a table known to this process, or returns the equal one that is. */
  public static Named share(WordVectors table) {
    String name = ModelSettings.DIGEST_PREFIX + table.digest();
    synchronized (LOADED) {
      LOADED.values().removeIf(reference -> reference.refersTo(null));
      WordVectors known = loaded(name);
      if (known == null) {
        LOADED.put(name, new WeakReference<>(table));
      }
      return new Named(name, known == null ? table : known);
    }
  }

  private static @Nullable WordVectors loaded(String name) {
    WeakReference<WordVectors> reference = LOADED.get(name);
    return reference == null ? null : reference.get();
  }

  /** The table of a value of the setting. The source is asked only for one that is not loaded. */
  public static WordVectors get(String name, Source source) {
    if (!name.startsWith(ModelSettings.DIGEST_PREFIX)) {
      return name.equals("english") ? English.TABLE : WordVectors.NONE;
    }
    WordVectors known = loaded(name);
    if (known != null) {
      return known;
    }
    try (InputStream in = source.open(name)) {
      return checked(name, FORMAT.read(in, WordVectors::read));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static WordVectors checked(String name, WordVectors table) {
    Named shared = share(table);
    if (!shared.name.equals(name)) {
      throw new Refusal("the table of vectors is damaged: it does not have its digest");
    }
    return shared.table;
  }
}
