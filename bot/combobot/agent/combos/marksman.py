"""The champion's tactics round Shoot: whom to shoot at, when, with what, and looking behind."""

from dataclasses import dataclass, field, replace

from combobot.agent.combos.steering import GLANCES_DEG
from combobot.agent.combos.targets import Priorities, Targets
from combobot.agent.shooting.shoot import NOBODY, Gunnery, Hands, shoot
from combobot.world.controls import Controls, wrap_deg
from combobot.world.scene import Enemy, Scene
from combobot.world.weapons import WEAPON_STATS

SWITCH_TICS = 40  # Lowering one weapon and raising another takes this long.


@dataclass(frozen=True)
class Lookout:
    """We look behind us while a weapon reloads, for a nearer enemy and for the walls."""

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


@dataclass(frozen=True)
class MarksmanSettings(Gunnery):
    priorities: Priorities = field(default_factory=Priorities)
    chooses_weapons: bool = True
    # In a fight, we change only to a weapon that is this many times better.
    switch_gain: float = 1.8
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
        self._hands = Hands()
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
        target, hands = self._target, self._hands
        if (slot := self._better_slot(scene)) != legs.weapon_slot:
            legs = replace(legs, weapon_slot=slot)
        glance_deg = self._glancer.turn_deg(scene, target)
        if glance_deg is not None:
            hands.committed_tics = 0
            return replace(legs.turning(glance_deg), use=False)
        index = NOBODY if target is None else scene.enemies.index(target)
        fire = target is not None and self._should_fire(scene, target)
        if not shoot(hands, scene, self._settings, index, fire, 1.0):
            return replace(legs, look_deg=hands.look_deg)
        if hands.attack:  # The Combo-Actions know nothing of a shot that has yet to leave.
            windup_tics = WEAPON_STATS[scene.known.weapon].windup_tics
            hands.committed_tics = max(hands.committed_tics, windup_tics + 1)
        legs = legs.turning(hands.turn_deg)
        return replace(legs, look_deg=hands.look_deg, attack=hands.attack, use=False)

    def _should_fire(self, scene: Scene, target: Enemy) -> bool:
        settings, weapon = self._settings, WEAPON_STATS[scene.known.weapon]
        short = weapon.rounds and scene.status.ammo < settings.spare_rounds
        share = (1 + scene.status.ammo / settings.spare_rounds) / 2 if short else 1.0
        if target.range_units > share * weapon.reach_units:
            return False
        return target.range_units <= weapon.sure_units or self._held_tics >= settings.hold_tics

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
