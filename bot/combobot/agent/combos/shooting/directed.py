"""The ace's Shoot. Told whom to shoot at, it aims ahead and works the trigger on every tic."""

from dataclasses import dataclass, field, replace

from combobot.agent.combos.shooting.aim import Aim
from combobot.agent.combos.shooting.marksman import ROCKETS, TAP_EVERY_TICS
from combobot.world.controls import Controls
from combobot.world.scene import Enemy, Scene
from combobot.world.weapons import WEAPON_STATS

RELEASE_EVERY_TICS = 4
LEVEL_DEG = 2.0  # Rockets go for the feet of an enemy who stands no higher than this.


@dataclass(frozen=True)
class DirectedShoot:
    aim: Aim = field(default_factory=Aim)
    tap_beyond_units: float = 260.0

    def add_aim(self, scene: Scene, legs: Controls, target: Enemy | None, fire: bool) -> Controls:
        motion, name = scene.motion, scene.known.weapon
        if target is None:
            return replace(legs, look_deg=-motion.pitch_deg)
        feet = name == ROCKETS and motion.pitch_deg + target.elevation_deg < LEVEL_DEG
        turn_deg, look_deg = self.aim.at(target, WEAPON_STATS[name], motion, feet)
        return replace(
            legs.turning(turn_deg),
            look_deg=look_deg if motion.free_look else -motion.pitch_deg,
            attack=fire and self._pulls(scene, target),
            use=False,
        )

    def _pulls(self, scene: Scene, target: Enemy) -> bool:
        weapon = WEAPON_STATS[scene.known.weapon]
        if target.unseen_tics > 1:
            return False
        if weapon.taps and target.range_units > self.tap_beyond_units:
            return scene.tic % TAP_EVERY_TICS == 0
        # A newly raised rocket launcher or BFG does not fire until the trigger has been released.
        idle_launcher = weapon.speed and scene.status.attack_ready
        return not (idle_launcher and scene.tic % RELEASE_EVERY_TICS == 0)
