"""The champion's Shoot: it owns the view, the trigger and the weapon, and leaves the legs free."""

from dataclasses import dataclass, field, replace

from combobot.agent.shooting.aim import Aim
from combobot.agent.shooting.blast import ROCKETS, SPARE_TICS, Blast
from combobot.agent.shooting.lookout import Glancer, Lookout
from combobot.agent.shooting.targets import Priorities, Targets
from combobot.world.controls import Controls
from combobot.world.scene import Enemy, Scene
from combobot.world.weapons import WEAPON_STATS

TAP_EVERY_TICS = 3  # At this period, the pistol and the chaingun both see the trigger released.
SWITCH_TICS = 40  # Lowering one weapon and raising another takes this long.


@dataclass(frozen=True)
class MarksmanSettings:
    aim: Aim = field(default_factory=Aim)
    priorities: Priorities = field(default_factory=Priorities)
    blast: Blast = field(default_factory=Blast)
    chooses_weapons: bool = True
    # In a fight, we change only to a weapon that is this many times better.
    switch_gain: float = 1.8
    tap_beyond_units: float = 260.0
    # With fewer rounds we fire at shorter ranges, down to half with none.
    spare_rounds: float = 16.0
    hold_tics: int = 40  # A weapon with a long reload waits this long for an enemy in `sure_units`.
    lookout: Lookout = field(default_factory=Lookout)

    def start(self) -> "Marksman":
        return Marksman(self)


class Marksman:
    def __init__(self, settings: MarksmanSettings) -> None:
        self._settings = settings
        self._targets = Targets(settings.priorities)
        self._tics = 0
        self._switched_tic = -SWITCH_TICS
        self._committed_tics = 0  # This counts down until the last shot that we asked for has left.
        self._target: Enemy | None = None
        self._held_tics = 0  # This counts the tics with a target since the weapon became ready.
        self._glancer = Glancer(settings.lookout)

    def filter_enemies(self, scene: Scene) -> Scene:
        self._tics += 1
        if (credible := self._targets.credible(scene)) != scene.enemies:
            scene = replace(scene, enemies=credible)
        self._target = self._targets.choose(scene)
        self._held_tics = self._held_tics + bool(self._target) if scene.status.attack_ready else 0
        return scene

    def take_over(self, scene: Scene) -> Controls | None:
        return None

    def add_aim(self, scene: Scene, legs: Controls) -> Controls:
        target, motion, name = self._target, scene.motion, scene.known.weapon
        if (slot := self._better_slot(scene)) != legs.weapon_slot:
            legs = replace(legs, weapon_slot=slot)
        self._committed_tics -= 1
        if (glance_deg := self._glancer.turn_deg(scene, target)) is not None:
            return replace(legs.turning(glance_deg), use=False)
        turn_deg, look_deg, attack = 0.0, -motion.pitch_deg, False
        if target is not None:
            feet = name == ROCKETS and motion.pitch_deg + target.elevation_deg < 2
            turn_deg, look_deg = self._settings.aim.at(target, WEAPON_STATS[name], motion, feet)
            attack = self._should_fire(scene, target)
        elif self._committed_tics <= 0:
            return replace(legs, look_deg=look_deg)
        if name == ROCKETS and (attack or self._committed_tics > 0):
            safer_deg = self._settings.blast.safer_deg(
                scene, target, turn_deg, self._committed_tics
            )
            attack = attack and safer_deg is None
            # It is too late to hold the rocket back.
            if self._committed_tics > 0 and safer_deg is not None:
                turn_deg, look_deg = safer_deg, -motion.pitch_deg
        if attack:
            self._committed_tics = WEAPON_STATS[name].windup_tics + (
                SPARE_TICS if name == ROCKETS else 1
            )
        look_deg = look_deg if motion.free_look else -motion.pitch_deg
        return replace(legs.turning(turn_deg), look_deg=look_deg, attack=attack, use=False)

    def _should_fire(self, scene: Scene, target: Enemy) -> bool:
        settings, weapon = self._settings, WEAPON_STATS[scene.known.weapon]
        short = weapon.rounds and scene.status.ammo < settings.spare_rounds
        share = (1 + scene.status.ammo / settings.spare_rounds) / 2 if short else 1.0
        if target.range_units > share * weapon.reach_units or target.unseen_tics > 1:
            return False
        if target.range_units > weapon.sure_units and self._held_tics < settings.hold_tics:
            return False
        if weapon.taps and target.range_units > settings.tap_beyond_units:
            return self._tics % TAP_EVERY_TICS == 0
        # A newly raised rocket launcher or BFG does not fire until the trigger has been released.
        return not (scene.status.attack_ready and weapon.speed and self._tics % 4 == 0)

    def _better_slot(self, scene: Scene) -> int | None:
        settings, target = self._settings, self._target
        if not settings.chooses_weapons or self._tics - self._switched_tic < SWITCH_TICS:
            return None
        worths = {
            name: weapon.worth(target.range_units) if target else weapon.usual_worth
            for name in scene.known.arsenal
            if (weapon := WEAPON_STATS[name]).loaded(scene.status)
        }
        best = max(worths, key=worths.__getitem__, default=scene.known.weapon)
        gain = settings.switch_gain if target or scene.known.vanished else 1.0
        if worths.get(best, 0.0) <= gain * worths.get(scene.known.weapon, 0.0):
            return None
        if best == "shotgun" and "super_shotgun" in scene.known.arsenal:
            return None  # Their shared slot would raise the super shotgun.
        self._switched_tic = self._tics
        return WEAPON_STATS[best].slot
