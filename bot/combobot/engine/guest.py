"""A joined player's game. It has no way to send commands, or to see more than a fair player."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import psutil
import vizdoom

from combobot.engine import launch, metronome, player
from combobot.engine.names import Address, Identity
from combobot.engine.process import child, cleanup
from combobot.engine.setup import GameFiles
from combobot.support.errors import EngineLost
from combobot.world.controls import Controls
from combobot.world.observation import PLAIN, TICS_PER_SECOND, Observation, Rendering, Status

# `new_episode()` skips the score screen, so the host should have named its next map by then.
HOST_HEAD_START_S = 0.5
STAY_S = 1.0
POLL_S = 0.05
OVERDUE_POLLS = 5


class GuestGame:
    def __init__(self, game: vizdoom.DoomGame, clock_pipe: int | None) -> None:
        self.lag_tics = metronome.LEAST_LAG_TICS  # The player keeps this up to date, for the clock.
        self._game = game
        self._clock_pipe = clock_pipe
        self._frags: Sequence[int] = ()
        console = launch.CONSOLE_FILE.read_text(errors="replace")
        players = re.search(r"(?m)^player \d+ of (\d+)", console)
        # Under `-netmode 1` the host passes on its guests' moves, and garbles their looks.
        self.host_relays_moves = bool(
            "packet server networking mode" in console and players and int(players[1]) > 2
        )

    def observe(self) -> Observation | None:
        if (state := self._game.get_state()) is None:
            return None
        self.screen = np.asarray(state.screen_buffer)  # The engine's text is legible only here.
        observation, scorer = player.observation_of(self._game, state), self._scorer()
        return replace(observation, scorer=scorer) if scorer else observation

    def _scorer(self) -> str | None:
        server = self._game.get_server_state()
        before, self._frags = self._frags, server.players_frags
        if before == self._frags:
            return None
        own = int(self._game.get_game_variable(vizdoom.GameVariable.PLAYER_NUMBER))
        slots = [slot for slot, old in enumerate(before) if self._frags[slot] > old and slot != own]
        return server.players_names[slots[0]] if len(slots) == 1 else None

    def status(self) -> Status:
        """This can still be read once the match is over."""
        return player.status(self._game)

    def act(self, controls: Controls) -> None:
        """Return at the next tic, or at the newest one if some were missed."""
        self._game.make_action(player.action(controls))
        if self._clock_pipe is not None:
            os.write(self._clock_pipe, bytes([self.lag_tics]))

    def host_is_here(self) -> bool:
        """When the host closes, the engine plays on alone and says nothing."""
        return bool(self._game.get_server_state().players_in_game[0])

    def next_episode(self) -> None:
        """Follow the host into its next episode, unless the engine is there already.

        `new_episode()` waits to see a tic that is no later than the last one asked for. After a
        false start that is the second, which a busy machine misses, and it would wait out the whole
        episode. So once the map is plainly running, we ask for a later tic.
        """
        game, polls = self._game, 0
        if not game.is_episode_finished():
            return
        time.sleep(HOST_HEAD_START_S)
        with ThreadPoolExecutor(1) as thread:
            starting = thread.submit(game.new_episode)
            while wait([starting], 0 if polls > OVERDUE_POLLS else POLL_S).not_done:
                polls = 0 if game.is_episode_finished() else polls + 1
                if polls > OVERDUE_POLLS:
                    game.advance_action(1, False)
        starting.result()


@contextmanager
def guest_game(
    files: GameFiles,
    address: Address,
    identity: Identity,
    synchronous: bool,
    timeout_s: float,
    rendering: Rendering = PLAIN,
    hears: bool = False,
    ticrate: int = TICS_PER_SECOND,
    low_lag: bool = True,
) -> Iterator[GuestGame]:
    game = launch.new_game(files)
    player.configure(game, rendering, hears)
    player.count_kills(game)
    game.set_mode(vizdoom.Mode.PLAYER if synchronous else vizdoom.Mode.ASYNC_PLAYER)
    game.set_ticrate(ticrate)
    clock_pipe = _keep_ahead_of_the_host(game, ticrate) if low_lag and not synchronous else None
    address = address.resolved()
    launch.join(game, address, identity, timeout_s)
    with _farewell_on_a_crash(address), launch.running(game):
        yield GuestGame(game, clock_pipe)
        if synchronous:  # It waits for our move and ignores SIGTERM, and a kill freezes the guests.
            game.close()
        elif game.is_episode_finished():  # A busy host may read its final scores a moment late.
            time.sleep(STAY_S)


def _keep_ahead_of_the_host(game: vizdoom.DoomGame, ticrate: int) -> int | None:
    """Give the engine a `metronome` for a clock, and return the pipe to it."""
    if sys.platform != "linux":  # A fast timer also drains the queue, but the engine spins more.
        game.set_ticrate(ticrate + 1)
        return None
    game.set_ticrate(metronome.NO_TIMER_TICRATE)
    signal.signal(signal.SIGALRM, signal.SIG_IGN)  # The engine inherits this, until it is ready.
    reading, writing = os.pipe()

    def start() -> None:
        while not (engines := list(filter(cleanup.instance_id_of, psutil.Process().children()))):
            time.sleep(POLL_S)
        command = [sys.executable, "-I", "-S", metronome.__file__, str(engines[0].pid)]
        process = subprocess.Popen([*command, str(ticrate)], stdin=reading)

        def stop() -> None:
            process.kill()
            process.wait()

        child.on_leaving(stop)  # This comes after the engine has been stopped.

    threading.Thread(target=start, daemon=True).start()
    return writing


@contextmanager
def _farewell_on_a_crash(host: Address) -> Iterator[None]:
    """An engine that gives up, for example on a map that it lacks, does not tell its host."""
    ports: list[int] = []

    def find_port() -> None:
        while not ports:
            ports.extend(filter(None, map(cleanup.udp_port, psutil.Process().children())))
            time.sleep(POLL_S)

    if host.network is None:  # In a private network, the referee tells the host.
        threading.Thread(target=find_port, daemon=True).start()
    try:
        yield
    except EngineLost:
        if ports:
            cleanup.say_farewell(host, ports[0])
        raise
