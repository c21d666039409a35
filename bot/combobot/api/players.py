"""The players of an environment's game. Each runs with its engine in a child process.

An outside player is steered from the parent: at each step it reports a `View` and waits for an
`Order`. The other players are copies of our bot.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from combobot.agent.ace import features_6
from combobot.agent.ace.choices import CHOICES
from combobot.agent.ace.policy import AcePolicy
from combobot.agent.agent import LoadedAgent, load_agent, load_sight
from combobot.agent.memory.memory import Memory
from combobot.agent.memory.tracker import TrackerSettings
from combobot.agent.profiles import ACE
from combobot.agent.shooting.shoot import Gunnery
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.sight import Attention, Sight
from combobot.api.frame_skip import tracker_for
from combobot.api.scene_vector import scene_vector
from combobot.api.spaces import View
from combobot.engine.lockstep import LockstepGame, lockstep_game, lockstep_guest
from combobot.engine.process import child
from combobot.engine.setup import Setup
from combobot.engine.turns import Lobby
from combobot.lockstep.lag import Lag
from combobot.lockstep.loop import play, play_agent
from combobot.world.controls import Controls
from combobot.world.observation import PLAIN, Observation, Status
from combobot.world.scene import Scene

# It is given the features, whether the player waits, and whether a new life starts.
Ask = Callable[[NDArray[np.float32], bool, bool], list[int]]


@dataclass(frozen=True)
class Plan:
    setup: Setup
    outsiders: int  # They take the first slots, and the host is one of them.
    copies: int
    bot: AgentSpec
    frame_skip: int
    observation: str  # This is what the outside players observe.
    lag_tics: int

    @property
    def sees(self) -> bool:
        """Whether our networks look at the outside players' frames."""
        return self.observation != "pixels"

    @property
    def chooses(self) -> bool:
        return self.observation == "features"

    @property
    def guests(self) -> int:
        return self.outsiders + self.copies - 1


@dataclass(frozen=True)
class Order:
    step: int
    controls: Controls | list[int]  # Controls apply to each tic of the step. A list is a choice.


@dataclass(frozen=True)
class Restart:
    """The order to start a new episode in the same engine."""


def host(plan: Plan, lobby: Lobby | None) -> None:
    """Play until the parent ends us. Until then a guest may still need our engine."""
    sight = load_sight(plan.bot, plan.chooses) if plan.sees else None
    rendering = sight.rendering if sight else PLAIN
    with lockstep_game(plan.setup, with_truth=False, rendering=rendering, lobby=lobby) as game:
        while True:
            _Outsider(game, plan, sight).play_episode()
            game.restart()


def guest(plan: Plan, lobby: Lobby) -> None:
    """Guests join in any order, so the slot decides who plays, and with which seed."""
    hears = plan.copies > 0 and plan.bot.profile.hears
    # With one outsider, every guest is a copy, so none minds the particles.
    particles = plan.chooses or (plan.outsiders == 1 and plan.bot.profile.particles)
    sight = load_sight(plan.bot, particles) if plan.sees or plan.copies else None
    rendering = sight.rendering if sight else PLAIN
    with lockstep_guest(
        plan.setup, lobby, "guest", with_truth=False, rendering=rendering, hears=hears
    ) as game:
        if (slot := game.slot()) < plan.outsiders:
            _Outsider(game, plan, sight if plan.sees else None).play_episode()
        else:
            agent = load_agent(plan.bot, (plan.setup.seed or 0) + slot, sight)
            for _ in play_agent(game, agent, plan.lag_tics):
                pass


class _Outsider:
    """An outside player during one episode."""

    def __init__(self, game: LockstepGame, plan: Plan, sight: Sight | None) -> None:
        self._game = game
        self._frame_skip = plan.frame_skip
        self._hold_tics = 1 if plan.guests or plan.chooses else plan.frame_skip
        self._sight = sight
        self._memory = Memory(tracker_for(TrackerSettings(), plan.frame_skip))
        self._lag = Lag(plan.lag_tics, game.velocity)
        self._chooser: Chooser | None = None
        if plan.chooses and sight:
            self._chooser = Chooser(sight, plan.setup.seed or 0, self._lag.corrected)
        self._view: View | None = None
        self._order: Order | Restart = Order(-1, Controls())
        # Before ViZDoom 1.3.3, the engine's counters carry over from one episode to the next.
        self._start = game.status()

    def play_episode(self) -> None:
        """Return when the parent orders the next episode."""
        for _ in play(self._game, self._decide, self._lag, hold_tics=lambda _: self._hold_tics):
            if isinstance(self._order, Restart):
                return
        # The engine draws no frame after the last tic, so the last view repeats the one before.
        assert self._view is not None
        child.report(
            replace(self._view, over=True, status=self._this_episodes(self._game.status()))
        )
        while not isinstance(child.next_order(), Restart):
            pass

    def _decide(self, observation: Observation) -> Controls:
        step = (observation.tic - 1) // self._frame_skip
        begins = self._view is None or step > self._view.step
        if self._chooser is not None:
            ask = partial(self._ask, observation, step)
            return self._chooser.act(observation, ask if begins else None)
        if begins:
            self._exchange(observation, step, self._scene_vector(observation))
        if isinstance(self._order, Restart):
            return Controls()
        controls, tics = self._order.controls, self._hold_tics
        assert isinstance(controls, Controls)
        for _ in range(tics):
            self._memory.acted(controls)
        return replace(
            controls, turn_deg=tics * controls.turn_deg, look_deg=tics * controls.look_deg
        )

    def _ask(
        self,
        observation: Observation,
        step: int,
        features: NDArray[np.float32],
        waiting: bool,
        new_life: bool,
    ) -> list[int]:
        self._exchange(observation, step, features, waiting=waiting, new_life=new_life)
        if isinstance(self._order, Restart):
            return [0] * len(CHOICES)
        assert isinstance(self._order.controls, list)
        return self._order.controls

    def _exchange(
        self, observation: Observation, step: int, vector: NDArray[np.float32] | None, **flags: bool
    ) -> None:
        """Report this step's view, and wait for its order."""
        status = self._this_episodes(observation.status)
        self._view = View(self._game.slot(), step, observation.frame, status, vector, flags)
        child.report(self._view)
        # A guest whose engine has skipped a step drops that step's order here.
        while isinstance(self._order, Order) and self._order.step < step:
            order = child.next_order()
            assert isinstance(order, Order | Restart)
            self._order = order

    def _scene_vector(self, observation: Observation) -> NDArray[np.float32] | None:
        if self._sight is None:
            return None
        status = observation.status
        if status.dead:
            return scene_vector(status, None)
        before = self._view.status if self._view else None
        if before is None or before.dead or before.deaths != status.deaths - self._start.deaths:
            self._memory.reset()
        seen = self._sight.see(observation, self._memory.wants_depth_pass, Attention.THREATS)
        return scene_vector(status, self._memory.follow(observation, seen))

    def _this_episodes(self, now: Status) -> Status:
        counters = ("deaths", "hits", "damage", "damage_taken", "hits_taken")
        return replace(now, **{n: getattr(now, n) - getattr(self._start, n) for n in counters})


class Chooser:
    """The ace's sight, memory and Shoot, for an outside player who chooses once in each step.

    It stands in the place of the ace's network. It asks in the first tic of every step, also when
    the player cannot move.
    """

    def __init__(self, sight: Sight, seed: int, correct: Callable[[Scene], Scene]) -> None:
        self.logits = np.zeros(sum(CHOICES), np.float32)
        self.ask: Ask | None = None
        self._new_life = True
        self._correct = correct
        rng = random.Random(seed)
        self._agent = LoadedAgent(ACE, sight, _SteppedPolicy(self, rng), rng)

    def act(self, observation: Observation, ask: Ask | None) -> Controls:
        """`ask` is given when a step starts."""
        self.ask = ask
        controls = self._agent.act(observation, correct=self._correct)
        if self.ask is not None:
            self.ask(np.zeros(features_6.SIZE, np.float32), True, False)
        return controls

    def reset(self) -> None:
        self._new_life = True

    def choose(self, inputs: NDArray[np.float32]) -> list[int]:
        ask, new_life, self.ask, self._new_life = self.ask, self._new_life, None, False
        assert ask is not None
        return ask(inputs, False, new_life)


class _SteppedPolicy(AcePolicy):
    """All outside players decide in the same tics, whenever their lives began."""

    def __init__(self, chooser: Chooser, rng: random.Random) -> None:
        assert isinstance(ACE.shoot, Gunnery)
        super().__init__(chooser, ACE.shoot, ACE.combos, ACE.script, rng)
        self._chooser = chooser

    def _decision_is_due(self, scene: Scene) -> bool:
        return self._chooser.ask is not None
