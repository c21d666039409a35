"""The Combo-Actions of a fight: Fight, Chase and Scan."""

import random
from dataclasses import dataclass, field

from combobot.agent.combos.combo import Run
from combobot.agent.combos.steering import Gait, drive, glance_round, travel, way_to
from combobot.world.controls import wrap_deg
from combobot.world.geometry import bearing_of, vector
from combobot.world.kinds import ROCKET
from combobot.world.scene import Enemy, Scene
from combobot.world.weapons import WEAPON_STATS


@dataclass(frozen=True)
class Fight:
    """Strafe at the weapon's best range, while Shoot turns the view."""

    name: str = "fight"
    min_tics: int = 10
    max_tics: int = 24
    strafe: float = 1.0  # This is the sideways effort. Backing off is at most 1.
    most_closing: float = 4.0  # Closing in is at most this, so we run straighter at a far enemy.
    range_share: float = 1.0  # We fight at this share of the weapon's best range.
    slack_units: float = 120.0  # This far from that range, the effort to return to it is 1.
    room_units: float = 70.0  # With less room than this to one side, we go to the other.
    cover_units: float = 220.0  # We also change sides if a wall this near would come between us.
    onward_speed: float = 2.0  # Above this sideways speed we keep going, since reversing stops us.
    # We back off to this range while we cannot fire. From much farther, no shotgun's shot kills.
    wary_units: float = 200.0
    ready_tics: int = 12  # We stop backing off this long before we can fire.
    # If the dead respawn this soon, we fight boldly and never back off to reload.
    cheap_death_tics: int = 140
    bold_range_share: float = 0.6  # Fighting boldly scales the range by this.
    bold_strafe_share: float = 0.25  # Fighting boldly scales the strafing by this.
    dodge_units: float = 90.0  # We step away from a rocket that would pass nearer than this.
    dodge_strafe: float = 1.0  # It replaces `strafe` during such a step.

    def run(self, scene: Scene, rng: random.Random) -> Run:
        side = rng.choice((-1, 1))
        for tic in range(rng.randint(self.min_tics, self.max_tics)):
            if not scene.enemies:
                if not tic:
                    yield drive(scene, way_to(scene, 0.0, self.room_units))
                return
            enemy = min(scene.enemies, key=lambda one: abs(one.bearing_deg))
            room = {
                way: scene.known.around.towards(wrap_deg(enemy.bearing_deg + 80 * way))
                for way in (-1, 1)
            }
            sideways = (scene.motion.velocity / vector(enemy.bearing_deg)).imag
            if not tic and abs(sideways) > self.onward_speed:
                side = 1 if sideways > 0 else -1
            dodge = self._away_from_rocket(scene, enemy)
            side = dodge or side
            cramped = room[side] < min(self.room_units, room[-side] - 20)
            if cramped or (room[-side] > self.room_units and self._would_hide(scene, enemy, side)):
                side = -side
            strafe = self.dodge_strafe if dodge else self.strafe
            strafe *= self.bold_strafe_share if self._bold(scene) else 1.0
            closing = min(self._closing(scene, enemy), 1.0 if dodge else self.most_closing)
            way = complex(closing, side * strafe)
            heading_deg = enemy.bearing_deg + bearing_of(way)
            scene = yield drive(scene, way_to(scene, heading_deg, self.room_units))

    def _bold(self, scene: Scene) -> bool:
        return scene.known.hazards.dead_tics <= self.cheap_death_tics

    def _closing(self, scene: Scene, enemy: Enemy) -> float:
        wanted_units = self.range_share * WEAPON_STATS[scene.known.weapon].best_units
        if self._bold(scene):
            wanted_units *= self.bold_range_share
        elif scene.known.reload_tics > self.ready_tics:
            wanted_units = max(wanted_units, self.wary_units)
        return max((enemy.range_units - wanted_units) / self.slack_units, -1.0)

    def _away_from_rocket(self, scene: Scene, enemy: Enemy) -> int:
        """Return the side to dodge to: -1 for left, 1 for right, or 0 if there is no need.

        A rocket that we see to one side of its shooter will pass us on that side.
        """
        if scene.known.weapon == "rocket_launcher":  # The rocket may be our own.
            return 0
        for thing in scene.things:
            flown_units = enemy.range_units - thing.range_units
            if thing.kind == ROCKET and flown_units > 0.2 * enemy.range_units:
                aside_units = vector(thing.bearing_deg - enemy.bearing_deg, thing.range_units).imag
                if abs(aside_units) * enemy.range_units < self.dodge_units * flown_units:
                    return -1 if aside_units > 0 else 1
        return 0

    def _would_hide(self, scene: Scene, enemy: Enemy, side: int) -> bool:
        """Tell whether stepping to this side, unlike the other, would put a wall between us."""
        here, there = (
            min(scene.known.around.towards(wrap_deg(enemy.bearing_deg + way * d)) for d in (12, 24))
            for way in (side, -side)
        )
        return here < min(self.cover_units, 0.6 * enemy.range_units, 0.6 * there)


@dataclass(frozen=True)
class Chase:
    """Follow an enemy to the corner where it vanished."""

    name: str = "chase"
    tics: int = 12
    gait: Gait = field(default_factory=Gait)

    def run(self, scene: Scene, rng: random.Random) -> Run:
        def pilot(scene: Scene) -> float | None:
            enemy = scene.known.vanished or next(iter(scene.enemies), None)
            return way_to(scene, enemy.bearing_deg, enemy.range_units) if enemy else None

        yield from travel(scene, pilot, self.tics, self.gait)


@dataclass(frozen=True)
class Scan:
    """Look for whoever hit us, without stopping."""

    name: str = "scan"

    def run(self, scene: Scene, rng: random.Random) -> Run:
        heading_deg = bearing_of(scene.motion.velocity)
        if scene.enemies:
            yield drive(scene, heading_deg)
        else:
            yield from glance_round(scene, heading_deg)
