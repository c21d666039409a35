"""How busy a match is, which tells a duel from a crowd and a small map from a large one."""

FIRST_TICS = 350  # A match starts as if we had seen nobody for this long.
MEMORY_TICS = 4000


def follow_pace(
    enemy_share: float, crowd_share: float, tics: int, enemies: int
) -> tuple[float, float]:
    """Update the shares of our time alive with an enemy in view, and with several."""
    gain = 1 / min(FIRST_TICS + tics, MEMORY_TICS)
    return enemy_share + gain * ((enemies > 0) - enemy_share), crowd_share + gain * (
        (enemies > 1) - crowd_share
    )
