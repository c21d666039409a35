"""A Gymnasium environment in which a researcher's agent fights our bot."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from combobot.agent.policy.difficulty import FULL
from combobot.agent.spec import AgentSpec
from combobot.api import sparring
from combobot.arena.match.host import check_players
from combobot.engine.process.parent import CALL_LIMIT_S, EngineProcess
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.engine.turns import Lobby
from combobot.support.errors import BadInput, EngineLost
from combobot.world.controls import Controls
from combobot.world.observation import (
    FRAME_HEIGHT,
    FRAME_WIDTH,
    SLOTS,
    TICS_PER_SECOND,
    Frame,
    Observation,
    Status,
)

TURN_DEG = 15.0  # a tic, at the ends of the action's range
LOOK_DEG = 5.0
_MOST = 1000
_ACTIONS = 7

Seen = dict[str, NDArray[Any]]


class DeathmatchEnv(gymnasium.Env[Seen, NDArray[np.float32]]):
    """The game waits for each step. The reward is the change in the agent's frags."""

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "render_modes": ["rgb_array"],
        "render_fps": TICS_PER_SECOND,
    }

    def __init__(
        self,
        *,
        copies: int = 1,
        skill: str = FULL,
        bots: int = 0,
        wad: Path | str | None = None,
        iwad: Path | str | None = None,
        map: str | None = None,
        minutes: float = 2.0,
        frame_skip: int = 1,
        profile: Path | str | None = None,
        models: Path | str | None = None,
        device: str = "auto",
        render_mode: str | None = None,
    ) -> None:
        self._running = ExitStack()
        if copies < 1 or frame_skip < 1 or bots < 0:
            raise BadInput("copies and frame_skip must be at least 1, and bots at least 0")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise BadInput(f"the only render mode is 'rgb_array', not {render_mode!r}")
        check_players(1 + copies + bots)
        self._files = GameFiles.checked(Path(wad) if wad else None, Path(iwad) if iwad else None)
        self._map, self._rules = self._files.require_map(map), Rules(minutes, respawn_delay_s=1)
        self._player = AgentSpec.checked(profile, models, device, skill)
        self._copies, self._bots, self._frame_skip = copies, bots, frame_skip
        self._processes: list[EngineProcess] = []  # the agent's own comes first
        self._frame: Frame = np.zeros((FRAME_HEIGHT, FRAME_WIDTH, 3), np.uint8)
        self._status = Status()
        self.render_mode = render_mode
        self.action_space = spaces.Box(-1.0, 1.0, (_ACTIONS,), np.float32)
        self.observation_space: spaces.Space[Any] = spaces.Dict(
            frame=spaces.Box(0, 255, self._frame.shape, np.uint8),
            status=spaces.Box(0, _MOST, (5,), np.float32),
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        game_seed = int(self.np_random.integers(2**31))
        setup = Setup(self._files, self._map, self._rules, self._bots, game_seed)
        lobby = Lobby.on_free_ports(self._copies)
        self._start(sparring.host, setup, lobby, self._frame_skip)
        for seat in range(self._copies):
            self._start(sparring.spar, setup, lobby, self._player, seat)
        self._await()
        return self._seen(), self._info()

    def step(self, action: NDArray[np.float32]) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        if not self._processes:
            raise gymnasium.error.ResetNeeded("call reset() first: no game is running")
        frags = self._status.frags
        self._processes[0].send(_controls(action))
        if over := not self._await():
            self.close()
        return self._seen(), float(self._status.frags - frags), False, over, self._info()

    def render(self) -> Frame | None:
        return self._frame.copy() if self.render_mode else None

    def close(self) -> None:
        self._processes = []
        self._running.close()

    def _start(self, function: Callable[..., object], *arguments: object) -> None:
        process = EngineProcess(function, *arguments)
        self._processes.append(self._running.enter_context(process))

    def _await(self) -> bool:
        """Take the next observation. Says whether the game goes on."""
        (own, *rivals), deadline = self._processes, time.monotonic() + CALL_LIMIT_S
        try:
            while time.monotonic() < deadline:
                for message in own.reports(0.2):
                    if isinstance(message, Observation):
                        self._frame, self._status = message.frame, message.status
                        return True
                if own.finished:
                    self._status = own.result
                    return False
                for rival in rivals:
                    rival.wait(0.0)  # which raises its failure
            raise EngineLost(f"the game stood still for {CALL_LIMIT_S:.0f} s")
        except BaseException:
            self.close()
            raise

    def _seen(self) -> Seen:
        now = self._status
        status = np.array((now.health, now.armor, now.weapon_slot, now.ammo, now.dead), np.float32)
        return {"frame": self._frame.copy(), "status": status.clip(0, _MOST)}

    def _info(self) -> dict[str, Any]:
        return {"frags": self._status.frags, "deaths": self._status.deaths}


def _controls(action: NDArray[np.float32]) -> Controls:
    if np.shape(action) != (_ACTIONS,) or not np.isfinite(action).all():
        raise BadInput(f"an action is {_ACTIONS} finite numbers, not {action!r}")
    forward, right, turn, look, attack, use, weapon = np.clip(action, -1, 1).tolist()
    slot = int(np.ceil(weapon * len(SLOTS))) if weapon > 0 else None
    return Controls(forward, right, TURN_DEG * turn, LOOK_DEG * look, attack > 0, use > 0, slot)


gymnasium.register("combobot/Deathmatch-v0", f"{__name__}:DeathmatchEnv")
