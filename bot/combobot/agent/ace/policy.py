"""The ace's policy: its network decides every few tics, and Shoot aims on every one."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from combobot.agent.ace import features, features_6, pilot
from combobot.agent.ace.choices import CHOICES, DECISION_TICS, DIRECTIONS, LEAD
from combobot.agent.combos.choosers import Script
from combobot.agent.combos.combo import Combo
from combobot.agent.combos.runner import Runner
from combobot.agent.memory.memory import SOON_READY_TICS
from combobot.agent.shooting.shoot import NOBODY, Gunnery
from combobot.agent.vision.model import Model
from combobot.support.errors import BadInput
from combobot.world.controls import Controls
from combobot.world.geometry import bearing_of
from combobot.world.scene import Scene

FIGHT_TICS = 2  # With reflexes, a decision lasts this long while we could shoot someone.
_HEADS = [slice(*ends) for ends in pairwise(accumulate(CHOICES, initial=0))]
# A network of each version reads this many inputs, and makes this many of the choices.
VERSIONS = {
    features.VERSION: (features.SIZE, LEAD),
    features_6.VERSION: (features_6.SIZE, len(CHOICES)),
}


class Network(Protocol):
    logits: NDArray[np.float32]  # These are of the last choice.

    def reset(self) -> None: ...

    def choose(self, inputs: NDArray[np.float32]) -> list[int]: ...


class AceNetwork:
    """The model, with a recurrent state for each of its players."""

    def __init__(
        self, model: Model, temperature: float, rng: random.Random, players: int = 1
    ) -> None:
        metadata = model.metadata
        self._size, heads = VERSIONS.get("".join(metadata.senses), (0, 0))
        *batch, size = metadata.inputs["features"]
        shapes = size, metadata.outputs["logits"]
        if batch not in ([], [0]) or shapes != (self._size, [*batch, sum(CHOICES[:heads])]):
            raise BadInput(f"model {model.path} reads features that this release does not have")
        self._batched = bool(batch)
        self.states = np.zeros((players, metadata.inputs["state"][-1]), np.float32)
        self.logits: NDArray[np.float32] = np.zeros(sum(CHOICES), np.float32)
        self._model, self._temperature = model, temperature
        # Each choice has a row with the indices of its logits. One that it lacks always gives 0.
        self._options = np.zeros((len(CHOICES), max(CHOICES)), np.intp)
        for row, head in zip(self._options, _HEADS[:heads], strict=False):
            row[:] = np.resize(np.r_[head], len(row))
        self._rng = np.random.default_rng(rng.getrandbits(32))

    def reset(self) -> None:
        self.states[:] = 0.0

    def choose(self, inputs: NDArray[np.float32]) -> list[int]:
        return list(self.choose_for_all(inputs[None])[0].tolist())

    def choose_for_all(self, inputs: NDArray[np.float32]) -> NDArray[np.int64]:
        """Draw the numbers of `CHOICES`. The best logit plus Gumbel noise is a fair draw."""
        inputs = inputs[:, : self._size]
        if self._batched:
            logits, self.states = self._model(features=inputs, state=self.states)
        else:
            pairs = zip(inputs, self.states, strict=True)
            answers = [self._model(features=row, state=state) for row, state in pairs]
            logits, self.states = map(np.array, zip(*answers, strict=True))
        self.logits = logits[0]
        noisy = logits + self._temperature * self._rng.gumbel(size=logits.shape)
        return np.asarray(noisy.take(self._options, 1).argmax(2))


class AcePolicy:
    """While the script hands the legs to a Combo-Action, the network still watches and shoots."""

    def __init__(
        self,
        network: Network,
        gunnery: Gunnery,
        combos: Sequence[Combo],
        script: Script,
        rng: random.Random,
        reflexes: bool = False,
    ) -> None:
        self.doing = "nothing"
        self.network = network
        self._gunnery, self._script, self._reflexes = gunnery, script, reflexes
        self._combos = {combo.name: combo for combo in combos}
        self._runner = Runner(self._pick_combo, rng)
        self.reset()

    @property
    def choices(self) -> Mapping[str, float | None]:
        """The network's last probabilities."""
        run, look, fire, weapon = (_softmax(self.network.logits[head]) for head in _HEADS[:LEAD])
        return {
            "run": float(run[:DIRECTIONS].sum()),
            "turn": float(look[1:DIRECTIONS].sum()),
            "aim": float(look[DIRECTIONS:].sum()),
            "fire": float(look[DIRECTIONS:].sum() * fire[1]),
            "switch": float(weapon[1:].sum()),
        }

    def reset(self) -> None:
        self.network.reset()
        self._runner.stop()
        self._pilot = pilot.Pilot()
        self._earlier: Scene | None = None
        self._decision_tic = self.next_decision_tic = 0

    def act(self, scene: Scene) -> Controls:
        decision, buttons = self._pilot.decision, self._pilot.buttons
        if self._decision_is_due(scene):
            inputs = [0.0] * features_6.SIZE
            pilot.observe(self._pilot, scene, inputs)
            pilot.take_up(self._pilot, scene, self.network.choose(np.array(inputs, np.float32)))
            tics = FIGHT_TICS if self._reflexes and self._could_shoot(scene) else DECISION_TICS
            self._decision_tic, self.next_decision_tic = scene.tic, scene.tic + tics
        if (written := self._runner.step(scene)) is not None:
            return self._handed_over(scene, written)
        pilot.steer(self._pilot, scene, self._gunnery)
        self.doing = "fire" if decision.trigger else "aim" if decision.track else "run"
        return Controls(
            *(buttons.forward, buttons.right, buttons.turn_deg, buttons.look_deg),
            *(buttons.attack, buttons.use, buttons.weapon_slot or None, buttons.jump),
        )

    def _decision_is_due(self, scene: Scene) -> bool:
        if not self._decision_tic <= scene.tic < self.next_decision_tic:
            return True
        if not self._reflexes or (rank := pilot.newcomer(self._pilot.decision, scene)) == NOBODY:
            return False
        # A newcomer who is not the nearest, or whom we cannot shoot yet, can wait for one tic.
        self.next_decision_tic = scene.tic + 1
        return rank == 0 and self._could_shoot(scene)

    def _could_shoot(self, scene: Scene) -> bool:
        in_view = bool(scene.enemies) and not scene.enemies[0].unseen_tics
        return in_view and scene.known.reload_tics <= SOON_READY_TICS

    def _pick_combo(self, scene: Scene) -> Combo | None:
        earlier, self._earlier = self._earlier, scene
        if (name := self._script(scene, earlier)) and name not in self._combos:
            raise BadInput(f"the script chose {name!r}, not one of {', '.join(self._combos)}")
        return self._combos.get(name)

    def _handed_over(self, scene: Scene, written: Controls) -> Controls:
        """The decision is amended, so that the network is told what was really done."""
        decision, buttons = self._pilot.decision, self._pilot.buttons
        legs, self.doing = complex(written.forward, written.right), self._runner.doing
        decision.runs, decision.turn_deg, decision.jump = legs != 0, written.turn_deg, written.jump
        decision.heading_deg = scene.motion.facing_deg + written.turn_deg + bearing_of(legs)
        decision.trigger &= decision.track > 0
        if pilot.steer(self._pilot, scene, self._gunnery):
            written = replace(written.turning(buttons.turn_deg), attack=buttons.attack, use=False)
        slot = written.weapon_slot or buttons.weapon_slot or None
        return replace(written, look_deg=buttons.look_deg, weapon_slot=slot)


def _softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    powers = np.exp(logits - logits.max())
    return np.asarray(powers / powers.sum())
