"""The game behind both environments: it starts the players' processes, and steps them together."""

import queue
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import psutil

from combobot.agent.ace.choices import DECISION_TICS
from combobot.agent.difficulty import FULL
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model_files import model_path
from combobot.api import players, spaces
from combobot.api.arguments import check_types, checked_choice, checked_count
from combobot.api.players import Order, Plan, Restart
from combobot.api.spaces import View
from combobot.arena.match.host import check_players
from combobot.engine.process import cleanup
from combobot.engine.process.parent import CALL_LIMIT_S, EngineProcess
from combobot.engine.setup import MAX_RESPAWN_DELAY_S, GameFiles, Rules, Setup
from combobot.engine.turns import Lobby
from combobot.support.errors import BadInput, EngineLost
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, TICS_PER_SECOND, Frame

RENDER_MODES = ["rgb_array"]
# A guest's engine may skip a tic, and then draws no frame for it. After this long we take that to
# have happened, and the guest's player sees its last view again.
GUEST_PATIENCE_S = 5.0


class Game:
    """A deathmatch of outside players, copies of our bot, and built-in bots."""

    def __init__(
        self,
        outsiders: int,
        *,
        copies: int = 0,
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
        observation: str = "pixels",
        actions: str = "continuous",
        lag: int = 1,
        respawn_delay: int = 1,
    ) -> None:
        check_types(wad=wad, iwad=iwad, map=map, minutes=minutes)
        check_types(profile=profile, models=models, device=device, skill=skill)
        outsiders = checked_count("players", outsiders, least=1)
        copies, bots = checked_count("copies", copies), checked_count("bots", bots)
        check_players(outsiders + copies + bots)
        if render_mode not in (None, *RENDER_MODES):
            raise BadInput(f"the only render mode is 'rgb_array', not {render_mode!r}")
        self.render_mode = render_mode
        self.observation = checked_choice("observation", observation, spaces.OBSERVATIONS)
        self.actions = checked_choice("actions", actions, spaces.ACTIONS)
        frame_skip = checked_count("frame_skip", frame_skip, least=1)
        lag = checked_count("lag", lag, least=1, most=TICS_PER_SECOND)
        if (chooses := self.actions == "choices") != (self.observation == "features"):
            raise BadInput('observation="features" and actions="choices" go together')
        if chooses and frame_skip not in (1, DECISION_TICS):
            raise BadInput(f"a choice lasts {DECISION_TICS} tics: leave out frame_skip")
        if lag > 1 and not chooses:
            raise BadInput('lag goes with observation="features" and actions="choices"')
        delay_s = checked_count("respawn_delay", respawn_delay, most=MAX_RESPAWN_DELAY_S)
        files = GameFiles.checked(Path(wad) if wad else None, Path(iwad) if iwad else None)
        bot = AgentSpec.checked(profile, models, device, skill)
        if chooses:  # The features tell of spawn protection, whichever profile the copies have.
            bot = replace(bot, sparks=model_path(models, "sparks"))
        self.plan = Plan(
            Setup(files, files.require_map(map), Rules(float(minutes), delay_s), bots),
            outsiders,
            copies,
            bot,
            DECISION_TICS if chooses else frame_skip,
            self.observation,
            lag,
        )
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the same settings, and no engines until it is reset."""
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    def __setstate__(self, settings: dict[str, Any]) -> None:
        vars(self).update(settings)
        self._running = ExitStack()
        self._processes: list[EngineProcess] = []
        self._inbox: queue.SimpleQueue[tuple[int, View]] = queue.SimpleQueue()
        self._outsiders: dict[int, EngineProcess] = {}  # Both of these are keyed by slot.
        self._views: dict[int, View] = {}

    @property
    def steps_per_second(self) -> float:
        return TICS_PER_SECOND / self.plan.frame_skip

    def reset(self, rng: np.random.Generator, reseeded: bool) -> list[View]:
        """An engine takes its seed when it starts, so a new seed needs a new engine."""
        self._views = {}
        if self._processes and not (reseeded or self.plan.guests):
            self._processes[0].send(Restart())
        else:
            self._start_engines(int(rng.integers(2**31)))
        return self._await_views(step=0)

    def step(self, actions: Sequence[Any]) -> tuple[list[View], list[float]]:
        """Take one action for each outside player, and give each its view and its reward."""
        controls = [spaces.controls_for(action, self.actions) for action in actions]
        before, step = dict(self._views), self._views[0].step
        for slot, process in self._outsiders.items():
            process.send(Order(step, controls[slot]))
        views = self._await_views(step + 1)
        if views[0].over and self.plan.guests:
            self.close()
        return views, [float(one.status.frags - before[one.slot].status.frags) for one in views]

    def require_running(self) -> None:
        if not self._processes or self._views[0].over:
            raise gymnasium.error.ResetNeeded("call reset() first: no game is running")

    def render(self) -> Frame | None:
        """The first player's frame."""
        if self.render_mode is None:
            return None
        if 0 not in self._views:
            return np.zeros((FRAME_HEIGHT, FRAME_WIDTH, 3), np.uint8)
        return self._views[0].frame.copy()

    def close(self) -> None:
        # An engine that waits for another's move ignores SIGTERM, and nobody is left to freeze.
        for process in self._processes:
            if process.instance_id and (engine := cleanup.find_engine(process.instance_id)):
                with suppress(psutil.NoSuchProcess):
                    engine.kill()
        self._processes, self._outsiders = [], {}
        self._running.close()

    def _start_engines(self, seed: int) -> None:
        self.close()
        self._inbox = queue.SimpleQueue()
        plan = replace(self.plan, setup=replace(self.plan.setup, seed=seed))
        lobby = Lobby.on_free_ports(plan.guests) if plan.guests else None
        targets: list[Callable[..., None]] = [players.host, *[players.guest] * plan.guests]
        for number, target in enumerate(targets):
            process = EngineProcess(target, plan, lobby, tap=partial(_post, self._inbox, number))
            self._processes.append(self._running.enter_context(process))

    def _await_views(self, step: int) -> list[View]:
        try:
            slots = range(self.plan.outsiders)
            if not self._receive(slots if step == 0 else [0], step, CALL_LIMIT_S):
                raise EngineLost(f"the game stood still for {CALL_LIMIT_S:.0f} s")
            self._receive(slots, step, GUEST_PATIENCE_S)
            return [self._views[slot] for slot in slots]
        except BaseException:
            self.close()
            raise

    def _receive(self, slots: Sequence[int], step: int, limit_s: float) -> bool:
        """Wait until these players have reached the step, and say whether they did in time."""

        def arrived(slot: int) -> bool:
            view = self._views.get(slot)
            return view is not None and (view.over or view.step >= step)

        deadline = time.monotonic() + limit_s
        while not all(map(arrived, slots)):
            if time.monotonic() > deadline:
                return False
            for process in self._processes:
                process.wait(0.0)  # This raises the process's failure, if it has one.
            with suppress(queue.Empty):
                number, view = self._inbox.get(timeout=0.2)
                self._views[view.slot], self._outsiders[view.slot] = view, self._processes[number]
        return True


def _post(inbox: queue.SimpleQueue[tuple[int, View]], number: int, message: object) -> bool:
    if isinstance(message, View):
        inbox.put((number, message))
    return isinstance(message, View)
