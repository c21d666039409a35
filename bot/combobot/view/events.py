"""The frags and deaths of a replayed match, each with the player's state just before it."""

from dataclasses import dataclass

from combobot.view.snapshot import Snapshot
from combobot.world.observation import TICS_PER_SECOND


@dataclass(frozen=True)
class Event:
    tic: int
    seconds: float  # This is the time on the match's clock.
    kind: str  # It is "frag", "death" or "suicide".
    cause: str  # It is our weapon, or what hit us, or "unknown".
    health: int
    weapon: str | None  # A player who is dead by the time its rocket hits has none.
    enemy_ranges_units: list[int]  # These are the enemies in view, the nearest first.
    doing: str


def event_after(before: Snapshot, doing: str, tic: int, kind: str, cause: str) -> Event:
    """`doing` is what the recorded player did in the earlier tic."""
    scene = before.perception.scene if before.perception else None
    weapon = scene.known.weapon if scene else None
    ranges = sorted(round(enemy.range_units) for enemy in scene.enemies) if scene else []
    seconds = round(tic / TICS_PER_SECOND, 2)
    return Event(tic, seconds, kind, cause, before.observation.status.health, weapon, ranges, doing)
