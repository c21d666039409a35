"""Choosing whom to shoot at, and ceasing to believe in what cannot be hit."""

from dataclasses import dataclass

from combobot.world.geometry import vector
from combobot.world.observation import Status
from combobot.world.scene import Enemy, Scene
from combobot.world.weapons import WEAPON_STATS


@dataclass(frozen=True)
class Priorities:
    # The present target is already hurt, so it counts as this many times nearer.
    loyalty: float = 1.8
    # A target that our shots leave unhurt may be a protected fresh spawn. It counts as this many
    # times farther.
    doubt: float = 3.0
    doubt_tics: int = 12  # That doubt begins this long after the first such shot.
    still_patience_tics: int = 50  # We give up on a still target after this long without a hit.
    # A moving target gets longer, since a fresh spawn is protected for 105.
    patience_tics: int = 150
    still_speed: float = 2.0
    truce_tics: int = 140
    truce_units: float = 90.0


class Targets:
    def __init__(self, priorities: Priorities) -> None:
        self._priorities = priorities
        self._track: int | None = None
        self._doubted: int | None = None
        self._hits = self._tics = self._rounds = self._missed_tics = 0
        self._speed = self._tics_without_hit = 0.0
        # Each target that we gave up on has the tic until which we ignore it, its track and its
        # place.
        self._ignored: list[tuple[int, int, complex]] = []

    def credible(self, scene: Scene) -> tuple[Enemy, ...]:
        """Return the enemies that we have not given up on. Call it once a tic."""
        self._tics += 1
        self._ignored = [entry for entry in self._ignored if entry[0] > self._tics]
        return tuple(enemy for enemy in scene.enemies if not self._is_ignored(enemy, scene))

    def choose(self, scene: Scene) -> Enemy | None:
        """Pick the nearest enemy, who is the easiest to kill and the likeliest to kill us."""
        priorities, weapon = self._priorities, WEAPON_STATS[scene.known.weapon]
        self._judge_shots(scene.status)
        weights = {self._track: 1 / priorities.loyalty, self._doubted: priorities.doubt}
        target = min(
            scene.enemies, key=lambda e: e.range_units * weights.get(e.track, 1), default=None
        )
        if target is None or target.track != self._track:
            self._missed_tics = 0
        if target is None or scene.status.hits != self._hits:
            self._hits, self._tics_without_hit = scene.status.hits, 0
        if target is None:
            return None
        self._track = target.track
        self._speed += 0.1 * (abs(target.rightward_speed) - self._speed)
        in_reach = target.range_units <= min(weapon.reach_units, weapon.sure_units)
        self._tics_without_hit += 1 if in_reach and not scene.known.reload_tics else 0.5
        still = self._speed < priorities.still_speed
        patience_tics = priorities.still_patience_tics if still else priorities.patience_tics
        if self._tics_without_hit > patience_tics:
            until = self._tics + priorities.truce_tics
            self._ignored.append((until, target.track, _place(target, scene)))
            self._tics_without_hit = 0
        return target

    def _judge_shots(self, status: Status) -> None:
        fired, self._rounds = sum(status.stocks) < self._rounds, sum(status.stocks)
        self._missed_tics += fired or self._missed_tics > 0
        if status.hits != self._hits:
            self._missed_tics = 0
            if self._doubted == self._track:
                self._doubted = None
        elif self._missed_tics > self._priorities.doubt_tics:
            self._doubted = self._track

    def _is_ignored(self, enemy: Enemy, scene: Scene) -> bool:
        still = abs(enemy.rightward_speed) < 2 * self._priorities.still_speed
        near_units = self._priorities.truce_units + 0.2 * enemy.range_units
        return any(
            track == enemy.track or (still and abs(_place(enemy, scene) - place) < near_units)
            for _, track, place in self._ignored
        )


def _place(enemy: Enemy, scene: Scene) -> complex:
    motion = scene.motion
    return motion.place + vector(motion.facing_deg + enemy.bearing_deg, enemy.range_units)
