"""The Combo-Actions that get us out of traps: Escape, Wade, Trace and Climb."""

import random
from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from combobot.agent.combos.combo import Run
from combobot.agent.combos.steering import drive, way_to
from combobot.world.controls import Controls
from combobot.world.geometry import bearing_of
from combobot.world.scene import Scene

LOOKS = 4


def way_out(scene: Scene, lonely_tics: int, hemmed_in_units: float) -> str:
    """Name the Combo-Action that looks for a way out, if we are long alone in a small area.

    Tracing and climbing are slow, so they only take turns with other ways of moving.
    """
    turn = scene.known.lonely_tics // lonely_tics
    if turn % 2 == 0 or scene.known.roamed_units >= hemmed_in_units:
        return ""
    return "trace" if turn % 4 == 1 else "climb"


@dataclass(frozen=True)
class Escape:
    """When stuck, press whatever is in the way, then run off in any other direction."""

    name: str = "escape"
    min_turn_deg: float = 60.0
    min_tics: int = 8
    max_tics: int = 20

    def run(self, scene: Scene, rng: random.Random) -> Run:
        yield Controls()  # The engine counts a press only after a release.
        yield Controls(use=True)
        # The picture has misled us here, so it has no say in the direction.
        turn_deg = rng.choice((-1, 1)) * rng.uniform(self.min_turn_deg, 180)
        yield Controls(forward=1.0, turn_deg=turn_deg)
        for _ in range(rng.randint(self.min_tics, self.max_tics)):
            yield Controls(forward=1.0)


@dataclass(frozen=True)
class Wade:
    """Get off a floor that hurts, by the way we came."""

    name: str = "wade"
    tics: int = 12
    bank_units: float = 40.0  # We jump at anything this near, since a pool's bank is often high.

    def run(self, scene: Scene, rng: random.Random) -> Run:
        for _ in range(self.tics):
            safe = scene.known.hazards.safe_floor
            heading_deg = bearing_of(safe)
            banked = scene.known.around.towards(heading_deg) < self.bank_units
            if scene.motion.stuck_tics:
                heading_deg = way_to(scene, heading_deg, abs(safe))
            scene = yield replace(drive(scene, heading_deg, heading_deg), jump=banked)


@dataclass(frozen=True)
class Trace:
    """Follow a wall. It finds the doors, lifts and gaps that cannot be seen from afar."""

    name: str = "trace"
    tics: int = 105
    room_units: float = 90.0  # A direction with less room than this counts as the wall.
    most_inward_deg: float = 70.0
    gain: float = 0.5
    lean_deg: float = 10.0  # We run this far towards the wall.
    look_deg: float = 25.0  # We look this far towards the wall.
    side_tics: int = 700  # The wall is kept on the same side for this long.

    def run(self, scene: Scene, rng: random.Random) -> Run:
        side = 1 if scene.known.lonely_tics // self.side_tics % 2 else -1
        heading_deg = bearing_of(scene.motion.velocity)
        sweep_deg = side * np.arange(self.most_inward_deg, -180, -5)
        if (units := scene.known.around.units).min() > self.room_units:
            heading_deg = float(scene.known.around.bearings_deg[units.argmin()])
        for _ in range(self.tics):
            around = scene.known.around
            free = np.interp(heading_deg + sweep_deg, around.bearings_deg, around.units, period=360)
            walls = np.flatnonzero(free < self.room_units)
            if len(walls):
                beyond = np.flatnonzero(free[walls[0] :] >= self.room_units)
                way = walls[0] + beyond[0] if len(beyond) else -1
                heading_deg += self.gain * float(sweep_deg[way if walls[0] < 4 else 0])
            elif around.units.min() < self.room_units:
                heading_deg += self.gain * float(sweep_deg[0])
            turn_deg = heading_deg + side * self.look_deg
            scene = yield drive(scene, heading_deg + side * self.lean_deg, turn_deg)
            heading_deg -= turn_deg
            if scene.motion.stuck_tics > 9:
                return


@dataclass(frozen=True)
class Climb:
    """Try a wall for a way up. Press it, jump at it and, if it is a lift, ride it."""

    name: str = "climb"
    approach_tics: int = 35
    descent_tics: int = 45
    boarding_tics: int = 25
    ride_tics: int = 170  # A lift waits for 105 tics before it rises.
    open_units: float = 80.0
    blocked_units: float = 24.0
    whim: float = 0.3

    def run(self, scene: Scene, rng: random.Random) -> Run:
        choices = []
        for _ in range(LOOKS):  # Above a ledge or a lift, one sees farther than one can walk.
            scene = yield Controls(turn_deg=360 / LOOKS)
            for bearing_deg in scene.depth.bearings_deg.tolist():
                beyond = scene.depth.towards(bearing_deg) / (scene.walk.towards(bearing_deg) + 60)
                heading_deg = scene.motion.facing_deg + bearing_deg
                choices.append((beyond * rng.lognormvariate(0.0, self.whim), heading_deg))
        scene = yield Controls(forward=1.0, turn_deg=max(choices)[1] - scene.motion.facing_deg)
        scene = yield from self._push(scene, self.approach_tics, until_open=False)
        square_deg = float(scene.walk.bearings_deg[scene.walk.units.argmin()])
        presses = not scene.known.hazards.exit_kills
        scene = yield Controls(forward=1.0, turn_deg=square_deg, use=presses, jump=True)
        scene = yield from self._push(scene, self.descent_tics, until_open=True)
        if scene.walk.towards(0.0) > self.open_units:
            scene = yield from self._push(scene, self.boarding_tics, until_open=False)
            yield from self._push(scene, self.ride_tics, until_open=True)

    def _push(self, scene: Scene, tics: int, until_open: bool) -> Generator[Controls, Scene, Scene]:
        for _ in range(tics):
            free_units = scene.walk.towards(0.0)
            if free_units > self.open_units if until_open else free_units < self.blocked_units:
                break
            scene = yield Controls(forward=1.0)
        return scene
