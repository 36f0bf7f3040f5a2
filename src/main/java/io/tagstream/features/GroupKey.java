package io.tagstream.features;

/**
 * The key of a feature whose template is one of a {@link TemplateGroup}. The members of a group
 * share all but the lowest three bits, so a table finds all their rows with one look-up.
 *
 * <pre>
 * 52 bits of hash | 111111 | members in the group (3 bits) | member (3 bits)
 * </pre>
 *
 * Any other key is a group of one. One that has this form by chance does no harm, as it too always
 * leads to the same row. Stored models depend on these bits.
 */
public final class GroupKey {
  public static final int MAX_MEMBERS = 7;

  private static final int MARK = 0b111111_000_000;
  private static final int MEMBER_BITS = 3;
  private static final int MEMBER_MASK = (1 << MEMBER_BITS) - 1;

  private GroupKey() {}

  /** The key of a group's first member. Each further member's is greater by one. */
  public static long first(long hash, int members) {
    return hash & -1L << 12 | MARK | members << MEMBER_BITS;
  }

  /** How many members the key's group has. */
  public static int members(long key) {
    int members = (int) key >> MEMBER_BITS & MEMBER_MASK;
    return (key & MARK) == MARK && (key & MEMBER_MASK) < members ? members : 1;
  }

  /** The key's place in its group, from 0. */
  public static int member(long key) {
    return members(key) == 1 ? 0 : (int) key & MEMBER_MASK;
  }
}
