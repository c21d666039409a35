"""One real match on this machine: a host, its entrants, and a referee who names forfeits."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Literal

from combobot.agent.spec import AgentSpec
from combobot.arena.jobs.job import JobContext
from combobot.arena.match.command import Command
from combobot.arena.match.entrants import Entrant, RunningEntrant, start_entrant
from combobot.arena.match.host import Host, claim_port
from combobot.arena.match.overview import Overview
from combobot.arena.match.relay import Connection, Relay
from combobot.arena.match.results import FRAGS_EVERY_S, MatchResult, PlayerResult
from combobot.engine.names import Identity, adapted_name, stranger_error
from combobot.engine.scoreboard import Score, Scoreboard
from combobot.engine.setup import Setup
from combobot.engine.window import Window
from combobot.support.errors import CouldNotConnect, EngineLost
from combobot.world.observation import TICS_PER_SECOND

JOIN_TIMEOUT_S = 60.0
HANG_LIMIT_S = 7.0  # This is less than our own players wait, so that they play on.
LAST_MOMENT_TICS = 2 * TICS_PER_SECOND  # An entrant may see the end before the host does.
EXIT_WAIT_S = 3.0
PERSON_WAIT_S = 0.5
POLL_S = 0.1
_LEFT = "left the game"
_KINDS: dict[type, Literal["combobot", "command", "person"]] = {
    AgentSpec: "combobot",
    Command: "command",
    Window: "person",
}


@dataclass(frozen=True)
class Match:
    setup: Setup
    entrants: tuple[Entrant, ...]
    join_timeout_s: float = JOIN_TIMEOUT_S


@dataclass
class _Guest:
    number: int  # This is its index among the match's entrants.
    entrant: Entrant
    connection: Connection
    running: RunningEntrant
    fault: str | None = None
    fault_tic: int = 0

    @property
    def silent(self) -> bool:
        """A healthy engine is never silent, since it keeps resending while a game is frozen."""
        return time.monotonic() - self.connection.heard_at > HANG_LIMIT_S


class Referee:
    """`result` is valid whenever `play` stops, even if it is interrupted."""

    def __init__(
        self, match: Match, watch: Callable[[Scoreboard], None], overview: Overview | None = None
    ) -> None:
        # What each entrant printed in its last lobby, by its index, is known once `play` stops.
        self.outputs: dict[int, bytes] = {}
        self._overview = overview
        self._match = match
        self._setup = match.setup.with_bots_in_teams(len(match.entrants))
        self._watch = watch
        self._board = Scoreboard()
        self._guests: list[_Guest] = []
        self._no_shows: dict[int, str] = {}
        self._history: list[dict[int, int]] = []  # Each has the frags by slot.
        self._abandoned = False

    def play(self) -> None:
        # A host waits for a fixed number of guests, so a no-show means opening a new lobby.
        while not self._board.final:
            self._play_lobby_and_match()

    def _play_lobby_and_match(self) -> None:
        match = self._match
        numbers = [n for n in range(len(match.entrants)) if n not in self._no_shows]
        self._guests = []
        for number, why in self._no_shows.items():
            if isinstance(match.entrants[number].plays, Window):
                raise EngineLost(f"the game's window {why}")
        if self._no_shows and len(numbers) < 2 and not match.setup.bot_count:
            # There is nobody left to fight, so the forfeits alone decide the match.
            self._board = Scoreboard(final=True)
            return
        with ExitStack() as stack:
            port = claim_port()
            ours = [isinstance(match.entrants[number].plays, AgentSpec) for number in numbers]
            relay = stack.enter_context(Relay(port, private=ours))
            host = stack.enter_context(
                Host(
                    *(self._setup, len(numbers), port, match.join_timeout_s),
                    overview=self._overview,
                    network=relay.network,
                )
            )
            stack.callback(self._stop_entrants)
            identities = _identities(match)
            for number, connection in zip(numbers, relay.connections, strict=True):
                entrant, timeout_s = match.entrants[number], 2 * match.join_timeout_s
                running = start_entrant(
                    entrant, identities[number], connection.address, match.setup.files, timeout_s
                )
                self._guests.append(_Guest(number, entrant, connection, running))
            if self._lobby_fills(host):
                self._referee(host)

    def _lobby_fills(self, host: Host) -> bool:
        guests, no_shows = self._guests, self._no_shows
        while not host.started:
            self._watch(host.board)
            try:
                host.poll(POLL_S)
            except CouldNotConnect as error:
                if any(guest.connection.turned_away for guest in guests):
                    raise EngineLost(
                        "the match is void: a stranger took a seat and froze"
                    ) from None
                absent = [guest for guest in guests if not guest.connection.knocked]
                late = absent or [guest for guest in guests if guest.silent]
                if not late:
                    raise EngineLost(str(error)) from None
                why = f"did not join in {self._match.join_timeout_s:g} s"
                no_shows.update({guest.number: why for guest in late})
                return False
            notes = {guest.number: guest.running.exit_note() for guest in guests}
            # If an entrant was turned away, we wait for the scoreboard to name who has its seat.
            displaced = any(guest.connection.turned_away for guest in guests)
            if any(notes.values()) and not (host.started or displaced):
                no_shows.update({n: f"never played: {note}" for n, note in notes.items() if note})
                return False
        seats = {guest.connection.slot for guest in guests}
        for score in host.board.scores:
            if score.slot <= len(guests) and score.slot not in seats:
                raise stranger_error(score.name)
        return True

    def _referee(self, host: Host) -> None:
        while not self._board.final:
            host.poll(POLL_S)
            self._board = board = host.board
            while len(self._history) < board.tic // (FRAGS_EVERY_S * TICS_PER_SECOND):
                self._history.append({score.slot: score.frags for score in board.scores})
            self._watch(board)
            present = {score.slot for score in board.scores if score.present}
            for guest in self._guests:
                if guest.fault == _LEFT:  # The host may notice before we learn why.
                    guest.fault = guest.running.exit_note() or _LEFT
            playing = [guest for guest in self._guests if guest.fault is None]
            hanging = [one for one in playing if one.connection.slot in present and one.silent]
            for guest in playing:
                fault = guest.running.exit_note()
                if guest in hanging:
                    fault = "hung the game"
                elif guest.connection.slot not in present:
                    fault = fault or _LEFT
                if fault is not None:
                    guest.fault, guest.fault_tic = fault, board.tic
                    guest.connection.disconnect()
                    if isinstance(guest.entrant.plays, Window):
                        self._abandoned = not self._ends_by_itself(host)
                        self._board = replace(host.board, final=True)
                        return
        deadline = time.monotonic() + EXIT_WAIT_S
        while time.monotonic() < deadline and not all(p.running.exit_note() for p in self._guests):
            time.sleep(POLL_S / 2)

    @staticmethod
    def _ends_by_itself(host: Host) -> bool:
        """A person's window also closes at the match's end, a moment before the host says so."""
        deadline = time.monotonic() + PERSON_WAIT_S
        while not host.finished and time.monotonic() < deadline:
            host.poll(POLL_S)
        return host.finished

    def _stop_entrants(self) -> None:
        with ThreadPoolExecutor() as threads:
            outputs = threads.map(lambda one: (one.number, one.running.stop()), self._guests)
            self.outputs.update(outputs)

    def names_by_slot(self) -> dict[int, str]:
        """The entrants' own names, which the engine may have changed or may not know."""
        seats = ((guest.connection.slot, guest.entrant.name) for guest in self._guests)
        return {slot: name for slot, name in seats if slot is not None and name}

    def result(self) -> MatchResult:
        match = self._match
        scores = {score.slot: score for score in self._board.scores}
        guests = {guest.number: guest for guest in self._guests}
        players = []
        for number, entrant in enumerate(match.entrants):
            player = PlayerResult(
                name=entrant.name or f"player {number + 1}",
                kind=_KINDS[type(entrant.plays)],
                forfeit=self._no_shows.get(number),
                team=match.setup.rules.team_of(number),
            )
            if (guest := guests.get(number)) and (slot := guest.connection.slot) is not None:
                # One who left in the first tics may be on no scoreboard.
                score = scores.pop(slot, Score(slot, player.name, 0))
                player.name, player.report = entrant.name or score.name, guest.running.report
                self._fill_in(player, score)
                if self._board.tic - guest.fault_tic > LAST_MOMENT_TICS:
                    player.forfeit = guest.fault
            players.append(player)
        setup = self._setup
        teams = {} if isinstance(setup.bots, int) else {bot.name: bot.team for bot in setup.bots}
        for score in scores.values():
            team = teams.get(score.name) if setup.rules.teams else None
            bot = PlayerResult(name=score.name, kind="built-in", team=team)
            players.append(self._fill_in(bot, score))
        result = MatchResult.of(setup, "real", players)
        result.abandoned = self._abandoned
        return result

    def _fill_in(self, player: PlayerResult, score: Score) -> PlayerResult:
        player.frags = score.frags
        player.deaths = (
            player.report.deaths if player.report and score.deaths is None else score.deaths
        )
        player.frags_over_time = [frags.get(score.slot, 0) for frags in self._history]
        rules = self._setup.rules
        if rules.teams:
            player.team_kills = score.team_kills
        if rules.frag_limit and self._board.final:  # The match may have ended early.
            missing = int(rules.minutes * 60 / FRAGS_EVERY_S) - len(player.frags_over_time)
            player.frags_over_time += [score.frags] * missing
        return player


def play_match(match: Match, context: JobContext) -> MatchResult:
    """Play a match as an executor's job."""
    referee = Referee(match, lambda _: context.check())
    referee.play()
    return referee.result()


def _identities(match: Match) -> list[Identity]:
    identities: list[Identity] = []
    for number, entrant in enumerate(match.entrants):
        name = adapted_name(entrant.name or f"player{number + 1}")
        if any(other.name == name for other in identities):
            name = f"{name[:60]}_{number + 1}"
        identities.append(Identity(name, entrant.colour, match.setup.rules.team_of(number)))
    return identities
