"""The one loop that plays a lockstep game. It runs in an `EngineProcess`'s child."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from combobot.agent.agent import LoadedAgent
from combobot.client.report import Report, Tally
from combobot.engine.lockstep import LockstepGame
from combobot.engine.names import DEFAULT_NAME
from combobot.engine.process import child
from combobot.lockstep.lag import Lag
from combobot.world.controls import Controls
from combobot.world.observation import TICS_PER_SECOND, Observation


@dataclass(frozen=True, slots=True)
class Tick:
    observation: Observation
    controls: Controls
    decision_ms: float


def play(
    game: LockstepGame,
    decide: Callable[[Observation], Controls],
    lag: Lag | None = None,
    hold_tics: Callable[[Observation], int] = lambda _: 1,
) -> Iterator[Tick]:
    """Play until the game ends or the caller stops.

    Each tick is yielded before the world moves, so `game.truth()` still describes its frame.
    `hold_tics` says how long to hold the controls. A game of several players must leave it at
    1, because the engine deadlocks when one of them skips frames.
    """
    heartbeat_tic = 0
    for observation in game:
        started = time.perf_counter()
        controls = decide(observation)
        yield Tick(observation, controls, 1000 * (time.perf_counter() - started))
        game.act(lag.delayed(controls) if lag else controls, hold_tics(observation))
        if observation.tic - heartbeat_tic >= TICS_PER_SECOND:
            child.report(heartbeat_tic := observation.tic)


def play_agent(game: LockstepGame, agent: LoadedAgent, lag_tics: int = 1) -> Iterator[Tick]:
    """Play an agent with a networked client's lag. A lag of 1 is the game's own."""
    lag = Lag(lag_tics, game.velocity)
    return play(game, partial(agent.act, correct=lag.corrected), lag)


def play_to_the_end(game: LockstepGame, agent: LoadedAgent, lag_tics: int = 1) -> Report:
    tally = Tally(DEFAULT_NAME, agent.sight.provider)
    for tick in play_agent(game, agent, lag_tics):
        tally.count(tick.observation, agent.scene, tick.controls, tick.decision_ms)
    tally.count_status(game.status())
    return tally.report("finished")
