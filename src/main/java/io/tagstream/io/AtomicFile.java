package io.tagstream.io;

import io.tagstream.data.Refusal;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Writes a file so that it appears whole or not at all. */
public final class AtomicFile {
  /** Writes a file's content. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private AtomicFile() {}

  /** Refuses a place that cannot be written, before any work is spent on the content. */
  public static void checkPlace(Path file) {
    Path directory = file.toAbsolutePath().getParent();
    if (directory == null || Files.isDirectory(file)) {
      throw new Refusal(file + " is a directory");
    }
    if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
      throw new Refusal(
          "cannot write " + file + ": " + directory + " is no directory that can be written to");
    }
  }

  public static void write(Path file, Content content) throws IOException {
    checkPlace(file);
    Path partial =
        file.resolveSibling(
            "." + file.getFileName() + "." + ProcessHandle.current().pid() + ".partial");
    try {
      try (FileOutputStream stream = new FileOutputStream(partial.toFile())) {
        OutputStream out = new BufferedOutputStream(stream, 1 << 16);
        content.writeTo(out);
        out.flush();
        stream.getFD().sync();
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
