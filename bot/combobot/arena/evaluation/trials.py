"""Playing a suite with one player, or with two side by side."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation.statistics import Estimate, estimate, running_estimate, verdict
from combobot.arena.evaluation.suites import PreparedSuite
from combobot.arena.evaluation.summary import MatchRow
from combobot.arena.jobs.executor import Executor
from combobot.arena.jobs.job import InChild, JobContext
from combobot.arena.match.entrants import Entrant
from combobot.arena.match.referee import Match, play_match
from combobot.arena.match.results import MatchResult
from combobot.arena.store import Store
from combobot.engine.names import DEFAULT_NAME
from combobot.engine.setup import Setup
from combobot.support.files import sha256

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    number: int
    side: int  # This says which of the players under test plays.
    setup: Setup
    player: AgentSpec
    lag_tics: int | None  # It is None in a real match.


def play_trial(trial: Trial, context: JobContext) -> MatchResult:
    if trial.lag_tics is None:
        return play_match(Match(trial.setup, (Entrant(DEFAULT_NAME, trial.player),)), context)
    result: MatchResult = InChild(_play_in_lockstep)(trial, context)
    return result


def _play_in_lockstep(trial: Trial, folder: Path) -> MatchResult:
    """Only the child imports the engine's library."""
    from combobot.arena.evaluation.lockstep_matches import play_against_bots

    assert trial.lag_tics is not None
    return play_against_bots(trial.setup, trial.player, trial.lag_tics)


class Evaluation:
    """`rows` and `void` hold all that was played, also when `run` is cut short."""

    def __init__(
        self,
        prepared: PreparedSuite,
        players: Sequence[AgentSpec],
        lag_tics: int | None,
        all_pairs: bool = False,
    ) -> None:
        """A comparison that plays `all_pairs` needs no allowance for stopping early."""
        self.rows: list[dict[int, MatchRow]] = [{} for _ in players]  # Each side's, by number.
        self.void: list[dict[str, object]] = []  # These lost their engine, and have no score.
        self.difference: Estimate | None = None
        self.pairs = 0
        self._prepared = prepared
        self._players = players
        self._lag_tics = lag_tics
        self._all_pairs = all_pairs
        self._void_numbers: set[int] = set()
        self._differences: list[float] = []
        self._next_pair = 0

    def run(
        self,
        matches: int,
        seed: int,
        minutes: float | None,
        executor: Executor,
        advance: Callable[[str], None],
        store: Store | None = None,
    ) -> None:
        """Play the matches that `store` lacks. With two players, `matches` is the most pairs."""
        sides = len(self._players)
        for index, result in store.results(matches * sides) if store else ():
            advance(self._add(*divmod(index, sides), result))
        if sides == 2 and self._decided():
            return
        trials = (
            t for t in self._trials(matches, seed, minutes) if t.number not in self.rows[t.side]
        )
        for outcome in executor.run(play_trial, trials):
            trial = outcome.spec
            if outcome.error is None:
                note = self._add(trial.number, trial.side, outcome.value)
                if store is not None:
                    store.save(trial.number * sides + trial.side, outcome.value)
                advance(note)
            else:
                log.warning("a match on %s is void: %s", trial.setup.map, outcome.error)
                self.void.append({"map": trial.setup.map, "error": str(outcome.error)})
                self._void_numbers.add(trial.number)
                advance(f"{trial.setup.map}: void")
            if sides == 2 and self._decided():
                return

    def terms(self, seed: int, minutes: float | None) -> dict[str, object]:
        """Describe all that must stay the same for stored matches to count."""
        suite, files = self._prepared.suite, self._prepared.files
        return {
            "suite": suite.name,
            "maps": suite.maps,
            "files": [sha256(path) for path in files.paths],
            "minutes": minutes or suite.rules.minutes,
            "seed": seed,
            "mode or lag": self._lag_tics,
            "profile": [
                sha256(one.source) if isinstance(one.source, Path) else one.source
                for one in self._players
            ],
            "skill": [one.skill for one in self._players],
            "models": [[sha256(path) for path in one.model_files] for one in self._players],
        }

    def _add(self, number: int, side: int, result: MatchResult) -> str:
        self.rows[side][number] = row = MatchRow.of(result, self._prepared.suite.per_minutes)
        return f"{row.map}: {row.frags} frags"

    def _trials(self, matches: int, seed: int, minutes: float | None) -> Iterator[Trial]:
        for number in range(matches):
            setup = self._prepared.setup(number, seed, minutes)
            for side, player in enumerate(self._players):
                yield Trial(number, side, setup, player, self._lag_tics)

    def _decided(self) -> bool:
        """Count pairs in their planned order, so that quick matches cannot bias the verdict."""
        ours, theirs = self.rows
        while (n := self._next_pair) in self._void_numbers or (n in ours and n in theirs):
            self._next_pair += 1
            if n not in self._void_numbers:
                self._differences.append(ours[n].score - theirs[n].score)
                self.pairs = len(self._differences)
                interval = estimate if self._all_pairs else running_estimate
                self.difference = interval(self._differences)
                if not self._all_pairs and verdict(self.difference) != "undecided":
                    return True
        return False
