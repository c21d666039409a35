"""The tick loop. It runs in the child, with the engine and the networks."""

import math
import queue
import random
import threading
import time
from dataclasses import dataclass, replace
from typing import Self

from combobot.agent.agent import LoadedAgent, load_agent, load_sight
from combobot.agent.restraint import RestrainedAgent
from combobot.client import diagnosis
from combobot.client.banner import BannerWatch
from combobot.client.messages import Connecting, EpisodeOver, JoinRequest, Notice
from combobot.client.report import Report, Tally
from combobot.engine.guest import GuestGame, guest_game
from combobot.engine.process import child
from combobot.view.snapshot import Header, Snapshot
from combobot.world.controls import Controls
from combobot.world.observation import TICS_PER_SECOND, Observation

CHECK_EVERY_TICS = 10
# At a match's end the host may leave a moment before our own clock runs out.
ALONE_TICS = 2 * TICS_PER_SECOND
# If a guest skips the score screen before the host has named its next map, the old map starts
# again for a moment. That is not an episode.
FALSE_START_TICS = 3 * TICS_PER_SECOND
PACE_AFTER_TICS = 10 * TICS_PER_SECOND  # Missed tics are judged from here on, and at the end.
MAX_QUEUED_MESSAGES = 70


class Outbox:
    """Sends messages to the parent from a thread, so that the tick never waits for it."""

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
        """Send a message, unless the parent is behind."""
        if self._waiting.qsize() < MAX_QUEUED_MESSAGES:
            self.send(message)

    def _deliver(self) -> None:
        while (message := self._waiting.get()) is not None:
            child.report(message)


def play(request: JoinRequest, watched: bool) -> Report:
    """Return the last episode's report. Those before it are sent as `EpisodeOver`."""
    player, seed = request.player, random.getrandbits(31)
    with Outbox() as outbox:
        sight = load_sight(player, player.profile.particles)
        agent = load_agent(player, seed, sight)
        outbox.send(Connecting(agent.sight.provider))
        hashes = player.model_hashes if watched else {}
        with guest_game(
            *(request.files, request.address, request.identity, request.synchronous),
            *(request.timeout_s, agent.rendering, player.profile.hears, request.ticrate),
            request.low_lag,
        ) as game:
            if watched:
                who = player.profile_name, player.skill, seed, hashes, request.identity.team
                outbox.send(Header(*who, not game.host_relays_moves, sight.arithmetic))
            return _Session(request, game, agent, outbox, watched).play()


@dataclass
class _Session:
    """One connection to a host, which may play several episodes."""

    request: JoinRequest
    game: GuestGame
    agent: LoadedAgent
    outbox: Outbox
    watched: bool

    def __post_init__(self) -> None:
        may_look = not self.game.host_relays_moves
        self._restrained = RestrainedAgent(self.agent, self.request.identity.team, may_look)
        self._banner = BannerWatch()
        self._warned: set[str] = set()

    def play(self) -> Report:
        if self.game.host_relays_moves:
            self._warn("netmode", "the host uses -netmode 1: to stay in sync, we keep a level view")
        report = self._play_episode(1)
        while report.episode < self.request.episodes and report.ended == "finished":
            self.outbox.send(EpisodeOver(report))
            shortest_tics, number = min(FALSE_START_TICS, report.tics // 2), report.episode + 1
            while True:
                self.game.next_episode()
                self.agent.start_over()
                report = self._play_episode(number)
                if report.tics >= shortest_tics or report.ended != "finished":
                    break
        return report

    def _play_episode(self, number: int) -> Report:
        game, agent, request = self.game, self.agent, self.request
        tally = Tally(
            request.identity.name, agent.sight.provider, number, request.identity.team is not None
        )
        tic, checked_tic, host_tic, report = 0, -CHECK_EVERY_TICS, 0, tally.report()
        began, seconds = time.monotonic(), 0.0
        while True:
            started = time.perf_counter()
            if (observation := game.observe()) is None:
                tally.count_status(game.status())
                report = tally.report("finished")
                break
            if observation.tic < tic:  # We missed the end, and this is the host's next episode.
                report = tally.report("finished")
                break
            tic, controls = observation.tic, self._safe_controls(observation, tally)
            tick_ms = 1000 * (time.perf_counter() - started)
            scored = tally.count(observation, agent.scene, controls, tick_ms)
            if agent.scene is not None:
                game.lag_tics = agent.scene.motion.lag_tics
            if self.watched:
                self.outbox.offer(Snapshot.of(agent, observation, controls, tick_ms))

            if scored or tic - checked_tic >= CHECK_EVERY_TICS:
                checked_tic = tic
                if game.host_is_here():
                    host_tic = tic
                    self._check_sync(tally)
                    seconds = time.monotonic() - began
                    self.outbox.send(report := tally.report())
                    if report.tics >= PACE_AFTER_TICS:
                        self._check_pace(report, seconds)
                elif request.synchronous and host_tic > CHECK_EVERY_TICS:
                    # Only the host knows its `episode_timeout`, and it simply leaves at that tic.
                    report = replace(report, ended="finished")
                    break
                elif tic - host_tic > ALONE_TICS:
                    report = replace(report, ended="host_lost")  # What we scored alone is void.
                    break
            game.act(controls)
        self._check_pace(report, seconds)
        return report

    def _safe_controls(self, observation: Observation, tally: Tally) -> Controls:
        """A fault costs one tic, and never the match."""
        try:
            controls = self._restrained.act(observation)
            if not math.isfinite(
                controls.forward + controls.right + controls.turn_deg + controls.look_deg
            ):
                raise FloatingPointError(f"the controls are not finite: {controls}")
        except Exception as error:
            self._warn("tick", f"a tick failed with {error!r}; more are only counted")
            tally.failed_tics += 1
            self.agent.reset()
            return Controls()
        return controls

    def _check_sync(self, tally: Tally) -> None:
        if not tally.out_of_sync and self._banner.sees_it(self.game.screen):
            tally.out_of_sync = True
            self._warn("sync", f"{diagnosis.out_of_sync(self.game.host_relays_moves)}. Playing on")

    def _check_pace(self, report: Report, seconds: float) -> None:
        request = self.request
        if text := diagnosis.missed_tics(report, seconds, request.ticrate, request.synchronous):
            self._warn("pace", text)

    def _warn(self, subject: str, text: str) -> None:
        """Each subject is warned of once."""
        if subject not in self._warned:
            self._warned.add(subject)
            self.outbox.send(Notice(text))
