package io.tagstream.data;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * The 64-bit hashes behind features and seeded draws. Stored models depend on every bit of them.
 */
public final class Hashing {
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private Hashing() {}

  public static long of(String text) {
    long hash = text.length();
    for (int i = 0; i < text.length(); i++) {
      hash = (Long.rotateLeft(hash, 23) ^ text.charAt(i)) * GOLDEN;
    }
    return mix(hash, 0);
  }

  /** Folds a value into a hash; the order of successive values matters. */
  public static long mix(long hash, long value) {
    long mixed = (hash + Long.rotateLeft(value, 29)) * GOLDEN;
    return mixed ^ (mixed >>> 32);
  }

  /** The key of a numbered row. One round of mixing would leave neighbours' keys alike. */
  public static long row(long seed, long number) {
    return mix(mix(seed, number), GOLDEN);
  }

  /** The {@code index}th number of the seed's sequence, from 0 up to the bound. */
  public static long draw(long seed, long index, long bound) {
    return Long.remainderUnsigned(mix(mix(mix(seed, GOLDEN), index), GOLDEN), bound);
  }

  /** Where a hash must not be forged, or collide. */
  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }
}
