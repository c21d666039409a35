"""One real match on this machine: a host, its entrants, and a referee who names forfeits."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Literal

from combobot.agent.spec import AgentSpec
from combobot.arena.jobs.job import JobContext
from combobot.arena.match.command import Command
from combobot.arena.match.entrants import Entrant, Person, Seat, take_seat
from combobot.arena.match.host import Host
from combobot.arena.match.relay import Line, Relay
from combobot.arena.match.results import FRAGS_EVERY_S, MatchResult, PlayerResult
from combobot.engine.names import adapted_name
from combobot.engine.scoreboard import Score, Scoreboard
from combobot.engine.setup import Setup
from combobot.support.errors import CouldNotConnect, EngineLost
from combobot.world.observation import TICS_PER_SECOND

JOIN_TIMEOUT_S = 60.0
HANG_LIMIT_S = 7.0  # less than our own players wait, so that they play on
LAST_MOMENT_TICS = 2 * TICS_PER_SECOND  # an entrant may see the end before the host reports it
FAREWELL_S = 3.0
POLL_S = 0.1
_LEFT = "left the game"
_KINDS: dict[type, Literal["combobot", "command", "person"]] = {
    AgentSpec: "combobot",
    Command: "command",
    Person: "person",
}


@dataclass(frozen=True)
class Match:
    setup: Setup
    entrants: tuple[Entrant, ...]
    join_timeout_s: float = JOIN_TIMEOUT_S


@dataclass
class _Place:
    number: int  # among the match's entrants
    line: Line
    seat: Seat
    fault: str | None = None
    fault_tic: int = 0


@dataclass
class _Record:
    """What is known of a match so far."""

    board: Scoreboard = field(default_factory=lambda: Scoreboard(0, ()))
    places: list[_Place] = field(default_factory=list)
    no_shows: dict[int, str] = field(default_factory=dict)
    history: list[dict[int, int]] = field(default_factory=list)  # frags by slot


class Referee:
    """`result` is valid whenever `play` stops, by an interruption too."""

    def __init__(self, match: Match, watch: Callable[[Scoreboard], None]) -> None:
        self._match = match
        self._watch = watch
        self._record = _Record()

    def play(self) -> None:
        # A host waits for a fixed number of guests, so a no-show means opening a new lobby.
        while not self._record.board.final:
            self._play_lobby_and_match()

    def _play_lobby_and_match(self) -> None:
        match, record = self._match, self._record
        numbers = [n for n in range(len(match.entrants)) if n not in record.no_shows]
        record.places = []
        for number, why in record.no_shows.items():
            if isinstance(match.entrants[number].plays, Person):
                raise EngineLost(f"the game's window {why}")
        if not numbers and not match.setup.bot_count:
            record.board = Scoreboard(0, (), final=True)
            return
        with ExitStack() as stack:
            host = stack.enter_context(Host(match.setup, len(numbers), 0, match.join_timeout_s))
            relay = stack.enter_context(Relay(host.port, len(numbers)))
            stack.callback(self._clear_seats)
            names = _engine_names(match.entrants)
            for number, line in zip(numbers, relay.lines, strict=True):
                entrant, patience_s = match.entrants[number], 2 * match.join_timeout_s
                seat = take_seat(
                    entrant, names[number], line.address, match.setup.files, patience_s
                )
                record.places.append(_Place(number, line, seat))
            if self._lobby_fills(host):
                self._referee(host)

    def _lobby_fills(self, host: Host) -> bool:
        places, no_shows = self._record.places, self._record.no_shows
        while not host.started:
            self._watch(host.board)
            try:
                host.poll(POLL_S)
            except CouldNotConnect as error:
                late = [p for p in places if not p.line.admitted] or self._silent(places)
                if not late:
                    raise EngineLost(str(error)) from None
                why = f"did not join in {self._match.join_timeout_s:g} s"
                no_shows.update({place.number: why for place in late})
                return False
            notes = {place.number: place.seat.exit_note() for place in places}
            if any(notes.values()) and not host.started:
                no_shows.update({n: f"never played: {note}" for n, note in notes.items() if note})
                return False
        return True

    def _referee(self, host: Host) -> None:
        record = self._record
        while not record.board.final:
            host.poll(POLL_S)
            record.board = board = host.board
            while len(record.history) < board.tic // (FRAGS_EVERY_S * TICS_PER_SECOND):
                record.history.append({score.slot: score.frags for score in board.scores})
            self._watch(board)
            present = {score.slot for score in board.scores if score.present}
            for place in record.places:
                if place.fault == _LEFT:  # the host may notice before we learn why
                    place.fault = place.seat.exit_note() or _LEFT
            playing = [place for place in record.places if place.fault is None]
            hanging = self._silent([place for place in playing if place.line.slot in present])
            for place in playing:
                fault = place.seat.exit_note()
                if place in hanging:
                    fault = "hung the game"
                elif place.line.slot not in present:
                    fault = fault or _LEFT
                if fault is not None:
                    place.fault, place.fault_tic = fault, board.tic
                    place.line.cut()
                    if isinstance(self._match.entrants[place.number].plays, Person):
                        record.board = replace(board, final=True)
                        return
        deadline = time.monotonic() + FAREWELL_S
        while time.monotonic() < deadline and not all(p.seat.exit_note() for p in record.places):
            time.sleep(POLL_S / 2)

    @staticmethod
    def _silent(places: list[_Place]) -> list[_Place]:
        """While a game is frozen, every healthy engine keeps resending."""
        return [p for p in places if time.monotonic() - p.line.heard_at > HANG_LIMIT_S]

    def _clear_seats(self) -> None:
        with ThreadPoolExecutor() as threads:
            list(threads.map(lambda place: place.seat.close(), self._record.places))

    def result(self) -> MatchResult:
        match, record = self._match, self._record
        scores = {score.slot: score for score in record.board.scores}
        places = {place.number: place for place in record.places}
        players = []
        for number, entrant in enumerate(match.entrants):
            player = PlayerResult(
                name=entrant.name or f"player {number + 1}",
                kind=_KINDS[type(entrant.plays)],
                forfeit=record.no_shows.get(number),
            )
            if (place := places.get(number)) and place.line.slot in scores:
                score = scores.pop(place.line.slot)
                player.name, player.report = entrant.name or score.name, place.seat.report
                self._fill_in(player, score)
                if record.board.tic - place.fault_tic > LAST_MOMENT_TICS:
                    player.forfeit = place.fault
            players.append(player)
        for score in scores.values():
            players.append(self._fill_in(PlayerResult(name=score.name, kind="built-in"), score))
        setup = match.setup
        return MatchResult(
            map=setup.map,
            minutes=setup.rules.minutes,
            seed=setup.seed,
            mode="real",
            players=players,
        )

    def _fill_in(self, player: PlayerResult, score: Score) -> PlayerResult:
        player.frags = score.frags
        player.deaths = player.report.deaths if player.report else score.deaths
        player.frags_over_time = [frags.get(score.slot, 0) for frags in self._record.history]
        return player


def play_match(match: Match, context: JobContext) -> MatchResult:
    """A job's function."""
    referee = Referee(match, lambda _: context.check())
    referee.play()
    return referee.result()


def _engine_names(entrants: tuple[Entrant, ...]) -> list[str]:
    names: list[str] = []
    for number, entrant in enumerate(entrants, start=1):
        name = adapted_name(entrant.name or f"player{number}")
        names.append(f"{name[:60]}_{number}" if name in names else name)
    return names
