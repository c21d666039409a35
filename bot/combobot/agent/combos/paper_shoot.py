"""The paper's Shoot: while it has a target, it stands still and owns the view and the trigger."""

from dataclasses import dataclass, replace

from combobot.world.controls import Controls
from combobot.world.geometry import LOOK_DOWN_LIMIT_DEG, LOOK_UP_LIMIT_DEG
from combobot.world.observation import MELEE_SLOT
from combobot.world.scene import Enemy, Scene


@dataclass(frozen=True)
class ShootSettings:
    aim_ahead: bool = True
    ahead_after_tics: int = 2  # We aim ahead after more than this many turns to the same side.
    ahead_factor: float = 2.0
    # The trigger is released after this long, because a newly raised rocket launcher does not fire
    # until it has been.
    burst_tics: int = 16
    # Our sight finds enemies across the map. A supervisor scores more by running towards those
    # than by standing still to shoot at them.
    range_units: float = 550.0
    melee_range_units: float = 90.0
    # A target that cannot be hit is scenery or out of reach, and must not hold us for ever.
    patience_tics: int = 105
    truce_tics: int = 25

    def start(self) -> "Shoot":
        return Shoot(self)


class Shoot:
    def __init__(self, settings: ShootSettings) -> None:
        self._settings = settings
        self._pitch_deg = 0.0  # The engine hides the pitch, so we add up our own commands.
        self._streak = 0  # This counts turns in a row to one side, and is negative for the left.
        self._held_tics = 0
        self._hits = 0
        self._tics_without_hit = 0
        self._pause_tics = 0

    def filter_enemies(self, scene: Scene) -> Scene:
        """An enemy beyond our reach stops no Combo-Action, but the supervisor may head for it."""
        melee = scene.status.weapon_slot == MELEE_SLOT
        reach = self._settings.melee_range_units if melee else self._settings.range_units
        near = tuple(one for one in scene.enemies if one.range_units <= reach)
        far = tuple(one for one in scene.enemies if one.range_units > reach)
        return replace(scene, enemies=near, far_enemies=far) if far else scene

    def take_over(self, scene: Scene) -> Controls | None:
        target = self._choose_target(scene)
        if target is None:
            self._streak = self._tics_without_hit = self._held_tics = 0
            return None
        return Controls(
            turn_deg=self._turn(target),
            look_deg=self._look(target.elevation_deg),
            attack=self._trigger(target),
        )

    def add_aim(self, scene: Scene, legs: Controls) -> Controls:
        """Bring the horizon back after a fight."""
        return replace(legs, look_deg=self._look(-self._pitch_deg))

    def _choose_target(self, scene: Scene) -> Enemy | None:
        if scene.status.hits != self._hits:
            self._hits, self._tics_without_hit = scene.status.hits, 0
        if self._tics_without_hit >= self._settings.patience_tics:
            self._pause_tics, self._tics_without_hit = self._settings.truce_tics, 0
        if self._pause_tics > 0:
            self._pause_tics -= 1
            return None
        if not (enemies := scene.enemies):
            return None
        self._tics_without_hit += 1
        # Choosing the enemy who is the fewest body widths from the crosshair keeps the current
        # target, and prefers a near one.
        return min(enemies, key=lambda e: abs(e.bearing_deg) / max(e.half_width_deg, 0.1))

    def _turn(self, target: Enemy) -> float:
        side = (target.bearing_deg > 0) - (target.bearing_deg < 0)
        self._streak = self._streak + side if self._streak * side > 0 else side
        if self._settings.aim_ahead and abs(self._streak) > self._settings.ahead_after_tics:
            return self._settings.ahead_factor * target.bearing_deg
        return target.bearing_deg

    def _look(self, wanted_deg: float) -> float:
        pitch_deg = min(max(self._pitch_deg + wanted_deg, -LOOK_DOWN_LIMIT_DEG), LOOK_UP_LIMIT_DEG)
        look_deg, self._pitch_deg = pitch_deg - self._pitch_deg, pitch_deg
        return look_deg

    def _trigger(self, target: Enemy) -> bool:
        in_box = (
            abs(target.bearing_deg) <= target.half_width_deg
            and abs(target.elevation_deg) <= target.half_height_deg
        )
        fire = in_box and self._held_tics < self._settings.burst_tics
        self._held_tics = self._held_tics + 1 if fire else 0
        return fire
