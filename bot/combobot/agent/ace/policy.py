"""The ace's policy: its network decides every few tics, and Shoot aims on every one."""

import random
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from combobot.agent.ace import features
from combobot.agent.ace.features import CHOICES, DECISION_TICS, DIRECTIONS, WEAPONS
from combobot.agent.ace.percept import Decision, listed_enemies, network_input
from combobot.agent.ace.recent import new_recent
from combobot.agent.combos.choosers import ScriptedChooser
from combobot.agent.combos.scheduler import Scheduler
from combobot.agent.combos.steering import USE_UNITS
from combobot.agent.profiles import Profile
from combobot.agent.shooting.directed import DirectedShoot
from combobot.agent.shooting.marksman import MarksmanSettings
from combobot.agent.vision.model import Model
from combobot.support.errors import BadInput
from combobot.world.controls import Controls, wrap_deg
from combobot.world.geometry import bearing_of
from combobot.world.scene import Scene
from combobot.world.weapons import WEAPON_STATS

_STEP_DEG = 360 / DIRECTIONS
_HEADS = [slice(*ends) for ends in pairwise(accumulate(CHOICES, initial=0))]


class AceNetwork:
    """The model with its recurrent state."""

    def __init__(self, model: Model, temperature: float, rng: random.Random) -> None:
        metadata = model.metadata
        shapes = metadata.inputs["features"], metadata.outputs["logits"]
        if metadata.senses != [features.VERSION] or shapes != ([features.SIZE], [sum(CHOICES)]):
            raise BadInput(f"model {model.path} reads features that this release does not have")
        self.logits: NDArray[np.float32] = np.zeros(sum(CHOICES), np.float32)
        self._model, self._temperature = model, temperature
        self._rng = np.random.default_rng(rng.getrandbits(32))
        self.reset()

    def reset(self) -> None:
        self._state = np.zeros(self._model.metadata.inputs["state"], np.float32)
        self._recent = new_recent()

    def choose(self, scene: Scene, last: Decision) -> list[int]:
        """Draw the four numbers of `CHOICES`. The best logit plus Gumbel noise is a fair draw."""
        self.logits, self._state = self._model(
            features=network_input(scene, last, self._recent), state=self._state
        )
        noisy = self.logits + self._temperature * self._rng.gumbel(size=len(self.logits))
        return [int(noisy[head].argmax()) for head in _HEADS]


class AcePolicy:
    """The network plays unless the profile's script hands over to a written Combo-Action."""

    def __init__(self, profile: Profile, model: Model, rng: random.Random) -> None:
        if not isinstance(profile.shoot, MarksmanSettings):
            raise BadInput("a profile whose network is the ace must keep the ace's `shoot`")
        self.doing = "nothing"
        self.network = AceNetwork(model, profile.temperature, rng)
        self._shooting = profile.shoot
        self._written = Scheduler(
            profile, ScriptedChooser(profile.script, profile.combo_names), rng
        )
        self.reset()

    @property
    def choices(self) -> Mapping[str, float | None]:
        """The network's last probabilities."""
        run, look, fire, weapon = (_softmax(self.network.logits[head]) for head in _HEADS)
        return {
            "run": float(run[:DIRECTIONS].sum()),
            "turn": float(look[1:DIRECTIONS].sum()),
            "aim": float(look[DIRECTIONS:].sum()),
            "fire": float(look[DIRECTIONS:].sum() * fire[1]),
            "switch": float(weapon[1:].sum()),
        }

    def reset(self) -> None:
        self.network.reset()
        self._written.reset()
        self._shoot = DirectedShoot(self._shooting)
        self._last: Decision | None = None
        self._next_decision_tic = 0

    def act(self, scene: Scene) -> Controls:
        scene, controls = self._written.play(scene)
        if controls is not None:
            self.doing, self._last = self._written.doing, None
            return controls
        due = not 0 < self._next_decision_tic - scene.tic <= DECISION_TICS
        turn_deg, slot = self._decide(scene) if due or self._last is None else (0.0, None)
        last = self._last
        assert last is not None
        legs = Controls(turn_deg=turn_deg)
        if last.heading_deg is not None:
            legs = Controls.running(last.heading_deg - scene.motion.facing_deg, turn_deg)
        # What is in the way is pressed, in case it is a door or a lift. Only a new press counts.
        at_wall = legs.forward > 0 and not turn_deg and scene.walk.towards(0.0) < USE_UNITS
        use = at_wall and scene.tic % 2 == 0 and not scene.known.peril.exit_kills
        target = next((one for one in scene.enemies if one.track == last.track), None)
        legs = replace(legs, use=use, weapon_slot=slot)
        return self._shoot.add_aim(scene, legs, target, last.trigger)

    def _decide(self, scene: Scene) -> tuple[float, int | None]:
        """Return this tic's turn and change of weapon. The rest of the decision lasts."""
        run, look, fire, weapon = self.network.choose(scene, self._last or Decision(scene.status))
        heading_deg = None
        if run < DIRECTIONS:
            way = features.course(scene.known.around.units, run)
            heading_deg = scene.motion.facing_deg + bearing_of(way)
        tracks = dict(enumerate((one.track for one in listed_enemies(scene)), DIRECTIONS))
        track = tracks.get(look)
        self._last = Decision(scene.status, heading_deg, track, bool(fire) and track is not None)
        self._next_decision_tic = scene.tic + DECISION_TICS
        self.doing = "run" if track is None else "fire" if fire else "aim"
        turn_deg = wrap_deg(look * _STEP_DEG) if look < DIRECTIONS else 0.0
        return turn_deg, WEAPON_STATS[WEAPONS[weapon]].slot if weapon else None


def _softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    powers = np.exp(logits - logits.max())
    return np.asarray(powers / powers.sum())
