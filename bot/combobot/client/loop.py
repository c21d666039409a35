"""The tick loop. It runs in the child, with the engine and the networks."""

import math
import queue
import random
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from combobot.agent.agent import LoadedAgent, load_agent
from combobot.client.banner import shows_out_of_sync
from combobot.client.entry import Connecting, Entry, Trouble
from combobot.client.report import Report, Tally
from combobot.engine.guest import guest_game
from combobot.engine.process import child
from combobot.support.files import sha256
from combobot.view.moment import Moment, Opening
from combobot.world.controls import Controls
from combobot.world.observation import TICS_PER_SECOND, Observation

CHECK_EVERY_TICS = 10
# At a match's end the host may leave a moment before our own clock runs out.
ALONE_TICS = 2 * TICS_PER_SECOND


MOST_WAITING = 70


class Outbox:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._deliver, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.put(None)
        self._thread.join()

    def send(self, message: object) -> None:
        self._waiting.put(message)

    def offer(self, message: object) -> None:
        """It is dropped if the parent is behind."""
        if self._waiting.qsize() < MOST_WAITING:
            self.send(message)

    def _deliver(self) -> None:
        while (message := self._waiting.get()) is not None:
            child.report(message)


def play(entry: Entry, watched: bool) -> Report:
    with Outbox() as outbox:
        return _play(entry, watched, outbox)


def _play(entry: Entry, watched: bool, outbox: Outbox) -> Report:
    player, seed = entry.player, random.getrandbits(31)
    agent = load_agent(player, seed)
    tally = Tally(entry.name, agent.sight.provider)
    outbox.send(Connecting(agent.sight.provider))
    if watched:
        models = {path.name: sha256(path) for path in player.model_files}
        outbox.send(Opening(player.profile_name, player.skill, seed, models))
    with guest_game(
        entry.files,
        entry.address,
        entry.name,
        entry.synchronous,
        entry.timeout_s,
        player.profile.hears,
    ) as game:
        checked_tic, host_tic, report = -CHECK_EVERY_TICS, 0, tally.report()
        while True:
            started = time.perf_counter()
            if (observation := game.observe()) is None:
                break
            controls = safe_controls(agent, observation, tally, outbox.send)
            tally.count_time(tick_ms := 1000 * (time.perf_counter() - started))
            tally.count_tic(observation.tic)
            scored = tally.count_status(observation.status)
            tally.bookkeeper.count(observation.status, agent.scene)
            if watched:
                outbox.offer(Moment.of(agent, observation, controls, tick_ms))

            if scored or observation.tic - checked_tic >= CHECK_EVERY_TICS:
                checked_tic = observation.tic
                if game.host_is_here():
                    host_tic = observation.tic
                    _check_sync(observation, tally, outbox.send)
                    outbox.send(report := tally.report())
                elif observation.tic - host_tic > ALONE_TICS:
                    return replace(report, ended="host_lost")  # what we scored alone is void
            game.act(controls)
        tally.count_status(game.status())
    return tally.report("finished")


def safe_controls(
    agent: LoadedAgent, observation: Observation, tally: Tally, tell: Callable[[Trouble], None]
) -> Controls:
    """A fault costs one tic, never the match."""
    try:
        controls = agent.act(observation)
        if not math.isfinite(
            controls.forward + controls.right + controls.turn_deg + controls.look_deg
        ):
            raise FloatingPointError(f"the controls are not finite: {controls}")
    except Exception as error:
        if not tally.failed_tics:
            tell(Trouble(f"a tick failed with {error!r}; more are only counted"))
        tally.failed_tics += 1
        agent.reset()
        return Controls()
    return controls


def _check_sync(observation: Observation, tally: Tally, tell: Callable[[Trouble], None]) -> None:
    if not tally.out_of_sync and shows_out_of_sync(observation.frame):
        tally.out_of_sync = True
        tell(
            Trouble(
                "the match is out of sync: most likely our WAD, or a rival's, is not the host's. "
                "Playing on"
            )
        )
