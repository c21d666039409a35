"""Running along free space, with the view free to look elsewhere."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace

import numpy as np

from combobot.world.controls import USE_UNITS, Controls, wrap_deg
from combobot.world.geometry import bearing_of, vector
from combobot.world.scene import Scene

DRIFT_GAIN = 0.12  # We spend this share of our thrust against each unit a tic of sideways drift.
GLANCES_DEG = (120.0, -120.0)
MIN_TURN_DEG = 2.0  # A smaller turn would only shake the picture.

# A pilot gives the heading to run on, or None once we have arrived.
Pilot = Callable[[Scene], float | None]


def way_to(scene: Scene, bearing_deg: float, range_units: float) -> float:
    """Return the heading whose straight run ends nearest to this place."""
    around = scene.known.around
    if around.towards(wrap_deg(bearing_deg)) >= range_units:
        return bearing_deg
    runs = np.minimum(around.units, range_units)
    off = np.radians(around.bearings_deg - bearing_deg)
    return float(around.bearings_deg[np.argmax(runs * (2 * range_units * np.cos(off) - runs))])


def drive(scene: Scene, heading_deg: float, turn_deg: float = 0.0) -> Controls:
    """Run on a heading, and steer against our sideways drift.

    We press whatever is in the way, in case it is a door, until an exit has once killed us.
    """
    way = vector(heading_deg)
    drift = (scene.motion.velocity / way).imag
    controls = Controls.running(
        bearing_of(way * complex(1, -DRIFT_GAIN * drift)), wrap_deg(turn_deg)
    )
    at_wall = abs(turn_deg) < 20 and scene.walk.towards(0.0) < USE_UNITS
    return (
        replace(controls, use=True) if at_wall and not scene.known.hazards.exit_kills else controls
    )


@dataclass(frozen=True)
class Gait:
    """Where there is room we run diagonally, because forward and sideways speed add up."""

    skew_deg: float = 32.0
    # The skew grows from none to full between these two free distances.
    room_units: tuple[float, float] = (100.0, 220.0)

    def view_deg(self, scene: Scene, heading_deg: float) -> float:
        free_units = scene.known.around.towards(wrap_deg(heading_deg))
        view_deg = heading_deg + float(np.interp(free_units, self.room_units, (0, self.skew_deg)))
        return view_deg * (abs(view_deg) > MIN_TURN_DEG)


def travel(scene: Scene, pilot: Pilot, tics: int, gait: Gait) -> Generator[Controls, Scene, Scene]:
    """Follow the pilot for at least one tic."""
    for tic in range(tics):
        if (heading_deg := pilot(scene)) is None:
            return scene if tic else (yield drive(scene, 0.0))
        scene = yield drive(scene, heading_deg, gait.view_deg(scene, heading_deg))
    return scene


def glance_round(scene: Scene, heading_deg: float) -> Generator[Controls, Scene, Scene]:
    """Look over both shoulders while running on. Turning takes no time, so this costs two tics."""
    course_deg, ahead_deg = scene.motion.facing_deg + heading_deg, scene.motion.facing_deg
    for glance_deg in GLANCES_DEG:
        if not scene.enemies:
            heading_deg = course_deg - scene.motion.facing_deg
            scene = yield drive(
                scene, heading_deg, ahead_deg + glance_deg - scene.motion.facing_deg
            )
            if scene.glimpses:
                scene = yield drive(scene, course_deg - scene.motion.facing_deg)
    return scene
