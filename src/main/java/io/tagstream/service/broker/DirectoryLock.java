package io.tagstream.service.broker;

import io.tagstream.data.Refusal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Keeps a second process out of a directory. The operating system releases the lock even after a
 * crash.
 */
public final class DirectoryLock implements Closeable {
  private final FileChannel channel;

  /** Locks a part of the data directory, which other processes may share for other parts. */
  public DirectoryLock(Path dataDir, String part) throws IOException {
    if (Files.isRegularFile(dataDir)) {
      throw new Refusal("the data directory " + dataDir + " is a file");
    }
    Files.createDirectories(dataDir);
    channel =
        FileChannel.open(
            dataDir.resolve(part + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (!tryLock()) {
      channel.close();
      throw new Refusal(
          "the data directory "
              + dataDir
              + " is in use by another tagstream; stop it or choose another with --data-dir");
    }
  }

  private boolean tryLock() throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException heldInThisProcess) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
