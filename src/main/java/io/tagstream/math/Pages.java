package io.tagstream.math;

import java.util.Arrays;

/**
 * One long run of floats, kept in pages so that it never has to be copied as a whole. A position is
 * a page's number and then an offset in that page, and has the parity of its offset.
 */
public final class Pages {
  private static final int OFFSET_BITS = 16;

  /** With its header a page takes under 256 KiB. G1 would not move one of twice that size. */
  private static final int PAGE_FLOATS = (1 << OFFSET_BITS) - VectorMath.BLOCK;

  private static final int MAX_PAGES = 1 << Integer.SIZE - 1 - OFFSET_BITS;

  /** Runs start at a multiple of this, or at an odd position. */
  private static final int ALIGNMENT = 4;

  private static final float[] EMPTY = {};

  float[][] pages = {EMPTY};

  /** The first free offset in the last page. */
  private int end;

  public Pages() {}

  public Pages(Pages other) {
    pages = Arrays.stream(other.pages).map(float[]::clone).toArray(float[][]::new);
    end = other.end;
  }

  static int number(int position) {
    return position >>> OFFSET_BITS;
  }

  public static int offset(int position) {
    return position & (1 << OFFSET_BITS) - 1;
  }

  /** Valid until more is next allocated. */
  public float[] page(int position) {
    return pages[number(position)];
  }

  /** The floats that have been allocated, or passed over. */
  public long used() {
    return (long) (pages.length - 1) * PAGE_FLOATS + end;
  }

  /**
   * Returns the position of a new run of zeros, which has so many more before it in its page.
   *
   * @param spareShare a page that must grow gets this share of all that is used as room to spare
   */
  public int allocate(int before, int length, boolean odd, float spareShare) {
    int start = align(end + before, odd);
    if (start + length > PAGE_FLOATS) {
      if (pages.length == MAX_PAGES) {
        throw new OutOfMemoryError("a table of weights cannot exceed 8 GiB");
      }
      pages = Arrays.copyOf(pages, pages.length + 1);
      pages[pages.length - 1] = EMPTY;
      start = align(before, odd);
    }
    end = start + length;
    int last = pages.length - 1;
    if (end > pages[last].length) {
      pages[last] =
          Arrays.copyOf(
              pages[last], (int) Math.min(PAGE_FLOATS, end + (long) (used() * spareShare)));
    }
    return last << OFFSET_BITS | start;
  }

  private static int align(int offset, boolean odd) {
    return odd ? offset | 1 : offset + ALIGNMENT - 1 & -ALIGNMENT;
  }

  /** Frees the pages before that of a position. They must not be read again. */
  public void releaseBefore(int position) {
    for (int page = number(position) - 1; page >= 0 && pages[page] != EMPTY; page--) {
      pages[page] = EMPTY;
    }
  }
}
