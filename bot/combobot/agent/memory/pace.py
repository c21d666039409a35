"""How busy a match is, which tells a duel from a crowd and a small map from a large one."""

FIRST_TICS = 350  # The first guess counts for this long.
MEMORY_TICS = 4000


def follow_pace(company: float, crowding: float, tics: int, enemies: int) -> tuple[float, float]:
    """Update the shares of our time alive with an enemy in view, and with several."""
    gain = 1 / min(FIRST_TICS + tics, MEMORY_TICS)
    return company + gain * ((enemies > 0) - company), crowding + gain * ((enemies > 1) - crowding)
