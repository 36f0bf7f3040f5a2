package io.tagstream.service.runtime;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.rocksdb.NativeLibraryLoader;

/**
 * Loads RocksDB's native library. Left to itself, RocksDB leaves a 15 MB copy among the temporary
 * files each time that the process is ended by a signal.
 */
final class RocksDbLoader {
  private RocksDbLoader() {}

  static void load() throws IOException {
    Path dir = Files.createTempDirectory("tagstream-rocksdb");
    try {
      NativeLibraryLoader.getInstance().loadLibrary(dir.toString());
    } catch (UnsatisfiedLinkError e) {
      throw new IOException("cannot load RocksDB's native library: " + e.getMessage(), e);
    } finally {
      // A system that keeps a loaded library from being deleted keeps the copy.
      try (Stream<Path> copies = Files.list(dir)) {
        copies.map(Path::toFile).forEach(File::delete);
      }
      dir.toFile().delete();
    }
  }
}
