"""Playing a suite with one player, with two side by side, or with two face to face."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass

from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation import statistics
from combobot.arena.evaluation.lockstep_matches import Melee, play_in_lockstep
from combobot.arena.evaluation.statistics import Estimate
from combobot.arena.evaluation.suites import SUITES, PreparedSuite, Suite
from combobot.arena.evaluation.summary import MatchRow
from combobot.arena.jobs.executor import Executor
from combobot.arena.jobs.job import JobContext
from combobot.arena.match.command import Command
from combobot.arena.match.entrants import Entrant
from combobot.arena.match.referee import Match, play_match
from combobot.arena.match.results import MatchResult
from combobot.arena.store import Store, profile_term
from combobot.engine.names import DEFAULT_NAME
from combobot.engine.setup import Setup
from combobot.support.errors import EngineLost
from combobot.support.files import sha256
from combobot.world.observation import TICS_PER_SECOND

log = logging.getLogger(__name__)

RIVAL_NAME = "rival"


@dataclass(frozen=True)
class Trial:
    number: int
    side: int  # This says which of the players under test plays.
    setup: Setup
    player: AgentSpec
    lag_tics: int | None  # It is None in a real match.
    rival: AgentSpec | Command | None = None
    seat: int = 0  # This is the player's, 0 or 1, and a rival has the other.


def play_trial(trial: Trial, context: JobContext) -> MatchResult:
    """In the result the player comes first, whatever its seat."""
    if trial.lag_tics is not None:
        assert not isinstance(trial.rival, Command)
        players = (trial.player, trial.rival) if trial.rival else (trial.player,)
        return play_in_lockstep(Melee(trial.setup, players, trial.seat, trial.lag_tics), context)
    entrants = [Entrant(RIVAL_NAME, trial.rival)] if trial.rival else []
    entrants.insert(trial.seat, Entrant(DEFAULT_NAME, trial.player))
    result = play_match(Match(trial.setup, tuple(entrants)), context)
    result.players.insert(0, result.players.pop(trial.seat))
    if trial.rival and (why := result.players[1].forfeit):  # Such a match would flatter us.
        raise EngineLost(f"the rival forfeits: {why}")
    return result


@dataclass
class Evaluation:
    """`rows` and `void` hold all that was played, also when `run` is cut short."""

    prepared: PreparedSuite
    players: Sequence[AgentSpec]
    lag_tics: int | None
    all_pairs: bool = False  # A comparison that plays them all needs no allowance for stopping.
    rival: AgentSpec | Command | None = None

    def __post_init__(self) -> None:
        self.rows: list[dict[int, MatchRow]] = [{} for _ in self.players]  # By side and number.
        self.void: list[dict[str, object]] = []  # These lost their engine, and have no score.
        self.differences: list[float] = []  # Each pair has one: the first score less the second.
        self._void_numbers: set[int] = set()
        self._next_pair = 0

    @property
    def difference(self) -> Estimate | None:
        interval = statistics.estimate if self.all_pairs else statistics.running_estimate
        return interval(self.differences) if self.differences else None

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
        sides = len(self.players)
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
        suite, files = self.prepared.suite, self.prepared.files
        players, rival = [*self.players], self.rival
        if isinstance(rival, AgentSpec):
            players.append(rival)
        # A folder without the next three terms was played by the suite's own, and with no rival.
        usual = SUITES.get(suite.name) or Suite(suite.name, suite.wad, suite.maps, 0)
        changed = rival or (suite.rules, suite.bots) != (usual.rules, usual.bots)
        return {
            "rules": {key: one for key, one in asdict(suite.rules).items() if key != "minutes"},
            "bots": suite.bots if isinstance(suite.bots, int) else list(map(asdict, suite.bots)),
            "rival": rival.words if isinstance(rival, Command) else rival is not None,
            "suite": f"{suite.name}, changed" if changed else suite.name,
            "maps": suite.maps,
            "files": [sha256(path) for path in files.paths],
            "minutes": minutes or suite.rules.minutes,
            "seed": seed,
            "mode or lag": self.lag_tics,
            "profile": [profile_term(one) for one in players],
            "skill": [one.skill for one in players],
            "models": [[sha256(path) for path in one.model_files] for one in players],
        }

    def _add(self, number: int, side: int, result: MatchResult) -> str:
        suite, ours = self.prepared.suite, result.players[0]
        if suite.rules.frag_limit and ours.report and not ours.forfeit:  # It may have been shorter.
            minutes = max(1, ours.report.tics) / TICS_PER_SECOND / 60
            result = result.model_copy(update={"minutes": minutes})
        self.rows[side][number] = row = MatchRow.of(result, suite.per_minutes)
        return f"{row.map}: {row.frags} frags" + (f" to {row.rival_frags}" if self.rival else "")

    def _trials(self, matches: int, seed: int, minutes: float | None) -> Iterator[Trial]:
        for number in range(matches):
            setup = self.prepared.setup(number, seed, minutes)
            # Seats change from map to map, and on each map from one round to the next.
            seat = sum(divmod(number, len(self.prepared.suite.maps))) % 2 if self.rival else 0
            for side, player in enumerate(self.players):
                yield Trial(number, side, setup, player, self.lag_tics, self.rival, seat)

    def _decided(self) -> bool:
        """Count pairs in their planned order, so that quick matches cannot bias the verdict."""
        ours, theirs = self.rows
        while (n := self._next_pair) in self._void_numbers or (n in ours and n in theirs):
            self._next_pair += 1
            if n not in self._void_numbers:
                self.differences.append(ours[n].score - theirs[n].score)
                if not self.all_pairs and statistics.verdict(self.difference) != "undecided":
                    return True
        return False


def play_alike(one: AgentSpec, other: AgentSpec) -> bool:
    """Tell by their contents whether two specs are the same player."""
    first, second = ((profile_term(p), p.skill, p.model_hashes) for p in (one, other))
    return first == second
