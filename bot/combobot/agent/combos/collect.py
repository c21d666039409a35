"""Collect: fetch the pickup that we need most, and leave what we cannot get nearer to."""

import random
from dataclasses import dataclass, field

import numpy as np

from combobot.agent.combos.combo import Run
from combobot.agent.combos.steering import Gait, glance_round, travel, way_to
from combobot.world import kinds
from combobot.world.observation import SLOTS
from combobot.world.scene import Scene, Thing
from combobot.world.weapons import WEAPON_STATS


@dataclass(frozen=True)
class Collect:
    name: str = "collect"
    tics: int = 12
    gait: Gait = field(default_factory=Gait)
    patience_tics: int = 30
    # A need is on the same scale as `Weapon.worths`.
    health_need: float = 70.0  # This is the need when we are nearly dead.
    armor_need: float = 35.0
    bonus_need: float = 4.0
    ammo_need: float = 70.0  # This is the need when we are nearly out of ammunition.
    spare_weapon_need: float = 15.0
    half_units: float = 250.0  # A pickup this far away is half as attractive.
    blocked_share: float = 0.4  # The attraction is scaled by this if no straight run leads there.
    # A detection is seldom a real pickup at the first score, and nearly always at the second.
    doubtful_scores: tuple[float, float] = (0.26, 0.56)
    glance_beyond_units: float = 220.0

    def need(self, kind: str, scene: Scene) -> float:
        status, held = scene.status, [WEAPON_STATS[name] for name in scene.known.arsenal]
        if kind in kinds.WEAPONS:
            worths = (one.usual_worth for one in held if one.loaded(status))
            gain = WEAPON_STATS[kind].usual_worth - max(worths, default=0.0)
            return 0.0 if kind in scene.known.arsenal else self.spare_weapon_need + max(gain, 0) * 2
        if kind == kinds.HEALTH:
            return self.health_need * max(0.0, 1 - status.health / 100)
        if kind == kinds.ARMOR:
            return self.armor_need * max(0.0, 1 - status.armor / 100)
        if kind == kinds.AMMO:
            best = max(held, key=lambda weapon: weapon.usual_worth)
            return self.ammo_need * max(0.1, 1 - status.stocks[SLOTS.index(best.slot)] / 30)
        return self.bonus_need

    def choice(self, scene: Scene) -> tuple[float, Thing | None]:
        """Return the highest attraction, and the pickup that has it."""

        fresh = [one for one in scene.known.pickups if one.stale_tics < self.patience_tics]
        needs = {kind: self.need(kind, scene) for kind in {one.kind for one in fresh}}

        def attraction(thing: Thing) -> float:
            clear = scene.known.around.towards(thing.bearing_deg) > 0.7 * thing.range_units - 30
            nearness = self.half_units / (self.half_units + thing.range_units)
            confidence = np.interp(thing.score, self.doubtful_scores, (0.0, 1.0))
            return needs[thing.kind] * confidence * nearness * (1 if clear else self.blocked_share)

        rated = [(attraction(one), one) for one in fresh if needs[one.kind]]
        return max(rated, key=lambda pair: pair[0], default=(0.0, None))

    def run(self, scene: Scene, rng: random.Random) -> Run:
        def pilot(scene: Scene) -> float | None:
            _, thing = self.choice(scene)
            return way_to(scene, thing.bearing_deg, thing.range_units) if thing else None

        scene = yield from travel(scene, pilot, self.tics, self.gait)
        _, thing = self.choice(scene)
        if thing and thing.range_units > self.glance_beyond_units:
            yield from glance_round(scene, way_to(scene, thing.bearing_deg, thing.range_units))
