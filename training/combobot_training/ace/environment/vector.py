"""The sandbox as a Gymnasium `VectorEnv`, in which each of the user's seats is one environment."""

import random
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from combobot.agent.ace.choices import CHOICES
from combobot.agent.ace.own_policy import checked_choices
from combobot.agent.ace.policy import AceNetwork
from combobot.agent.profiles import ACE
from combobot.agent.vision.model import CPU_INT8, Model
from combobot.agent.vision.model_files import model_path
from combobot.api import spaces
from combobot.api.arguments import check_types, checked_choice, checked_count, checked_seed
from combobot.lockstep.lag import REAL_LAG_TICS
from combobot.support.errors import BadInput
from combobot.world.observation import TICS_PER_SECOND
from combobot_training.ace.environment.terrains import bundled_terrains, read_terrains
from combobot_training.ace.sandbox import state
from combobot_training.ace.sandbox.matches import PLAIN_MAPS, Variety
from combobot_training.ace.sandbox.sandbox import Outcome, Sandbox
from combobot_training.common.memory_limit import require_memory

SEAT_BYTES = 10**5
Array = NDArray[Any]


class SandboxEnv(VectorEnv[Array, Array, Array]):
    """An episode is a match, and the reward is the change in a seat's frags.

    Each game has `seats` environments in a row, and `opponents` further players.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        *,
        opponent: str = "bots",
        opponents: int | None = None,
        seats: int = 1,
        wad: Path | str | None = None,
        map: str | None = None,
        minutes: float = 2.0,
        lag: int = REAL_LAG_TICS,
        respawn_delay: int = 1,
        models: Path | str | None = None,
        threads: int = 1,
    ) -> None:
        check_types(wad=wad, map=map, minutes=minutes, models=models)
        self.num_envs = checked_count("num_envs", num_envs, least=1)
        self._threads = checked_count("threads", threads, least=1)
        self._seats = checked_count("seats", seats, least=1, most=state.PLAYERS)
        aces = checked_choice("opponent", opponent, ("bots", "ace")) == "ace"
        if opponents is None:
            opponents = seats if aces else state.PLAYERS - seats
        players = seats + checked_count("opponents", opponents, least=int(aces))
        if not 2 <= players <= state.PLAYERS:
            raise BadInput(f"a game holds 2 to {state.PLAYERS} seats and opponents, not {players}")
        if num_envs % seats:
            raise BadInput(f"num_envs must be a multiple of seats, and {num_envs} is not")
        if not 0.1 <= minutes <= 60:
            raise BadInput(f"a match in the sandbox lasts 0.1 to 60 minutes, not {minutes:g}")
        learners = players if aces else seats
        require_memory(num_envs // seats * learners * SEAT_BYTES, "num_envs")
        self._variety = replace(
            PLAIN_MAPS if wad or map else Variety(),
            learners=(learners,),
            players=(players,),
            botless_share=0.0,
            minutes=float(minutes),
            lags_tics=(checked_count("lag", lag, least=1, most=state.MAX_LAG_TICS),),
            respawn_delays_s=(
                checked_count("respawn_delay", respawn_delay, most=state.MAX_RESPAWN_DELAY_S),
            ),
        )
        self._terrains = (
            read_terrains(Path(wad) if wad else None, [map] if map else ())
            if wad or map
            else bundled_terrains()
        )
        self._model = Model(model_path(models, "ace"), "ace", CPU_INT8) if aces else None
        own = np.arange(num_envs // seats * learners) % learners < seats
        self._own, self._theirs = np.flatnonzero(own), np.flatnonzero(~own)
        self._sandbox: Sandbox | None = None
        self._aces: AceNetwork | None = None
        self.single_observation_space = spaces.observation_space("features")
        self.single_action_space = spaces.action_space("choices")
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=checked_seed(seed))
        games, drawn = self.num_envs // self._seats, int(self.np_random.integers(2**31))
        self._sandbox = Sandbox(self._terrains, self._variety, games, drawn, self._threads)
        # The sandbox would cut the first matches short, and their returns would mislead.
        self._sandbox.games["rules"]["end_tic"] = self._variety.minutes * 60 * TICS_PER_SECOND
        if self._model is not None:
            rng = random.Random(drawn)
            self._aces = AceNetwork(self._model, ACE.temperature, rng, len(self._theirs))
        seen = Outcome.of(self._sandbox.rows[self._own])
        return np.ascontiguousarray(seen.inputs), _info(seen)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if (sandbox := self._sandbox) is None:
            raise ResetNeeded("call reset() first: no game is running")
        choices = np.zeros((len(sandbox.rows), len(CHOICES)), np.int64)
        choices[self._own] = checked_choices(actions, self.num_envs)
        if self._aces is not None:
            theirs = Outcome.of(sandbox.rows[self._theirs])
            self._aces.states[theirs.new_lives] = 0.0
            choices[self._theirs] = self._aces.choose_for_all(theirs.inputs)
        sandbox.step(choices)
        seen = Outcome.of(sandbox.rows[self._own])
        rewards = (seen.events[:, state.FRAGS] - seen.events[:, state.SUICIDES]).astype(np.float64)
        terminated = np.zeros(self.num_envs, bool)
        return np.ascontiguousarray(seen.inputs), rewards, terminated, seen.match_over, _info(seen)

    def close_extras(self, **_: Any) -> None:
        self._sandbox = self._aces = None


def _info(seen: Outcome) -> dict[str, Any]:
    """Gymnasium's wrappers expect a mask beside each key, of the environments that have it."""
    values = dict(zip(state.EVENTS, seen.events.T.copy(), strict=True))
    values |= {"waiting": seen.waiting, "new_life": seen.new_lives & ~seen.waiting}
    return values | {f"_{key}": np.ones(len(seen.waiting), bool) for key in values}
