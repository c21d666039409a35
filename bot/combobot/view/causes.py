"""What caused each frag and death, as far as the player can tell from its own view and status."""

from collections.abc import Iterator

from combobot.world.kinds import MISSILES
from combobot.world.observation import TICS_PER_SECOND, Status
from combobot.world.scene import Scene

UNKNOWN = "unknown"
KILLERS = ("bullets", "plasma", "blast", "telefrag", UNKNOWN)  # A blast is a rocket's or a BFG's.
# Before armour, a bullet, a pellet and a plasma ball each do a multiple of this damage.
_DAMAGE_STEP = 5
_MOST_BULLET_DAMAGE = 15
_MOST_PLASMA_DAMAGE = 40
_SEEN_TICS = TICS_PER_SECOND  # A missile that was seen this lately may be what hit us.
_FLIGHT_TICS = 3 * TICS_PER_SECOND  # A shot of ours may kill for this long.


class Causes:
    """Call `follow` on each tic, with no scene while the player is dead."""

    def __init__(self, start: Status | None = None) -> None:
        """Without the status at the `start`, the first tic has no events."""
        self._status = start
        self._scene: Scene | None = None
        self._tics = 0
        self._shot = UNKNOWN, 0  # This is the weapon that we fired last, and when.
        self._missile = UNKNOWN, 0  # Likewise, the missile that we saw last while not firing it.

    def follow(self, now: Status, scene: Scene | None) -> list[tuple[str, str]]:
        """Return "frag", "death" or "suicide" for each event of this tic, with its cause."""
        before, earlier = self._status, self._scene
        self._status, self._scene = now, scene
        self._tics += 1
        if before is None:
            return []
        if earlier is not None and scene is not None and _fired(before, now, earlier):
            self._shot = earlier.known.weapon, self._tics
        if scene is not None and self._lately(self._shot, _SEEN_TICS) != "plasma_rifle":
            for thing in scene.things:
                if thing.kind in MISSILES:
                    self._missile = thing.kind, self._tics
        return list(self._events(before, now, earlier))

    def _events(
        self, before: Status, now: Status, earlier: Scene | None
    ) -> Iterator[tuple[str, str]]:
        for _ in range(now.frags - before.frags):
            # A telefrag adds nothing to the damage that we have dealt.
            by_a_shot = now.damage > before.damage or not now.damage
            yield "frag", self._lately(self._shot, _FLIGHT_TICS) if by_a_shot else "telefrag"
        for _ in range(now.deaths - before.deaths):
            if now.frags < before.frags:
                yield "suicide", earlier.known.hazards.likeliest if earlier else "other"
            else:
                yield (
                    "death",
                    self._killer(before, now, bool(earlier and earlier.tic < TICS_PER_SECOND)),
                )

    def _killer(self, before: Status, now: Status, starting: bool) -> str:
        """The size of the last wound tells most weapons apart."""
        hits = now.hits_taken - before.hits_taken
        if not hits:  # But an earlier release's recordings hold no wounds at all.
            return "telefrag" if now.hits_taken or starting else UNKNOWN
        damage = now.damage_taken - before.damage_taken + max(0, before.armor - now.armor)
        seen = self._lately(self._missile, _SEEN_TICS)
        if damage % _DAMAGE_STEP or damage > hits * _MOST_PLASMA_DAMAGE:
            return "blast"
        if damage > hits * _MOST_BULLET_DAMAGE:
            return "blast" if seen == "rocket" else "plasma"
        return UNKNOWN if seen == "plasma" and hits == 1 else "bullets"

    def _lately(self, event: tuple[str, int], tics: int) -> str:
        what, tic = event
        return what if self._tics - tic <= tics else UNKNOWN


def _fired(before: Status, now: Status, earlier: Scene) -> bool:
    if earlier.known.weapon == "fist":
        return now.hits > before.hits
    return any(new < old for old, new in zip(before.stocks, now.stocks, strict=True))
