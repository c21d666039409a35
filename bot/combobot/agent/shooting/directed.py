"""The ace's Shoot. Told whom to shoot at, it aims ahead and works the trigger on every tic."""

from dataclasses import replace

from combobot.agent.shooting.blast import COMMITTED_TICS, ROCKETS
from combobot.agent.shooting.marksman import TAP_EVERY_TICS, MarksmanSettings
from combobot.world.controls import Controls
from combobot.world.scene import Enemy, Scene
from combobot.world.weapons import WEAPON_STATS

RELEASE_EVERY_TICS = 4
LEVEL_DEG = 2.0  # Rockets go for the feet of an enemy who stands no higher than this.


class DirectedShoot:
    def __init__(self, settings: MarksmanSettings) -> None:
        self._settings = settings
        self._committed_tics = 0  # This counts down until the last rocket has left.

    def add_aim(self, scene: Scene, legs: Controls, target: Enemy | None, fire: bool) -> Controls:
        motion, name, settings = scene.motion, scene.known.weapon, self._settings
        self._committed_tics -= 1
        committed = name == ROCKETS and self._committed_tics > 0
        turn_deg, look_deg, attack = 0.0, -motion.pitch_deg, False
        if target is not None:
            feet = name == ROCKETS and motion.pitch_deg + target.elevation_deg < LEVEL_DEG
            turn_deg, look_deg = settings.aim.at(target, WEAPON_STATS[name], motion, feet)
            attack = fire and self._pulls(scene, target)
        elif not committed:
            return replace(legs, look_deg=look_deg)
        if committed or (attack and name == ROCKETS):
            safer_deg = settings.blast.safer_deg(scene, target, turn_deg, self._committed_tics)
            attack = attack and safer_deg is None
            if attack:
                self._committed_tics = COMMITTED_TICS
            elif committed and safer_deg is not None:
                turn_deg, look_deg = safer_deg, -motion.pitch_deg
        look_deg = look_deg if motion.free_look else -motion.pitch_deg
        return replace(legs.turning(turn_deg), look_deg=look_deg, attack=attack, use=False)

    def _pulls(self, scene: Scene, target: Enemy) -> bool:
        weapon = WEAPON_STATS[scene.known.weapon]
        if target.unseen_tics > 1:
            return False
        if weapon.taps and target.range_units > self._settings.tap_beyond_units:
            return scene.tic % TAP_EVERY_TICS == 0
        # A newly raised rocket launcher or BFG does not fire until the trigger has been released.
        idle_launcher = weapon.speed and scene.status.attack_ready
        return not (idle_launcher and scene.tic % RELEASE_EVERY_TICS == 0)
