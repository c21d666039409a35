"""Looking behind us while a weapon reloads, for a nearer enemy and for the walls."""

from dataclasses import dataclass

from combobot.agent.combos.steering import GLANCES_DEG
from combobot.world.controls import wrap_deg
from combobot.world.scene import Enemy, Scene
from combobot.world.weapons import WEAPON_STATS


@dataclass(frozen=True)
class Lookout:
    every_tics: int = 20
    aiming_tics: int = 10  # We glance only with more reload left than this. It takes about 4 tics.


class Glancer:
    """Turns the view for a glance, so briefly that the tracker keeps the target meanwhile."""

    def __init__(self, lookout: Lookout) -> None:
        self._lookout = lookout
        # The directions still to look along, in the odometer's frame.
        self._facings_deg: list[float] = []
        self._tics = 0  # This counts from the start of the last look round.
        self._glancing = False

    def turn_deg(self, scene: Scene, target: Enemy | None) -> float | None:
        """Return the turn for a glance, or None to leave the view to Shoot. Call it once a tic."""
        lookout, facing_deg = self._lookout, scene.motion.facing_deg
        glancing, self._glancing = self._glancing, False
        self._tics += 1
        launches = WEAPON_STATS[scene.known.weapon].speed  # A missile may still be about to leave.
        if target is None or launches or scene.known.reload_tics <= lookout.aiming_tics:
            self._facings_deg = []
            return None
        if glancing and any(one.range_units < target.range_units for one in scene.glimpses):
            self._facings_deg = []
            return 0.0  # The tracker needs a second look.
        if self._tics >= lookout.every_tics and not target.unseen_tics:
            self._tics, self._facings_deg = 0, [facing_deg + turn for turn in GLANCES_DEG]
        if not self._facings_deg:
            return None
        self._glancing = True
        return wrap_deg(self._facings_deg.pop() - facing_deg)
