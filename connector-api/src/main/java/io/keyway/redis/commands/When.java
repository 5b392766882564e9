package io.keyway.redis.commands;

/**
 * The condition of a write, as in {@code set(key, value, When.NX)}. Each command takes the subtype
 * that holds just the conditions it understands.
 */
public sealed interface When permits When.Single, CombinedCondition {
  /** Only if the key, member, field or expiry does not exist yet. */
  Presence NX = Presence.NX;

  /** Only if the key, member, field or expiry exists already. */
  Presence XX = Presence.XX;

  /**
   * Only if the new score or expiry is greater. No expiry counts as infinite, and new members are
   * added.
   */
  Single GT = ComparingCondition.GT;

  /**
   * Only if the new score or expiry is less. No expiry counts as infinite, and new members are
   * added.
   */
  Single LT = ComparingCondition.LT;

  /** Only if both {@link #XX} and {@link #GT} hold. */
  When XX_GT = CombinedCondition.XX_GT;

  /** Only if both {@link #XX} and {@link #LT} hold. */
  When XX_LT = CombinedCondition.XX_LT;

  /** {@code NX}, {@code XX}, {@code GT} or {@code LT}. */
  sealed interface Single extends When permits Presence, ComparingCondition {}

  /** {@code NX} or {@code XX}. */
  enum Presence implements Single {
    /** The same as {@link When#NX}. */
    NX,
    /** The same as {@link When#XX}. */
    XX
  }
}
