"""One player's own account of a match."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from combobot.client.ledger import Bookkeeper, Ledger
from combobot.world.observation import Status

Ending = Literal["playing", "finished", "interrupted", "no_connection", "host_lost", "engine_lost"]

_BIN_MS = 0.1
_BINS = 1000  # Slower ticks share the last bin.


@dataclass(frozen=True)
class TickTimes:
    """The time from asking for the frame to having the controls, in milliseconds."""

    p50: float = 0.0
    p99: float = 0.0
    max: float = 0.0


@dataclass(frozen=True)
class Report:
    name: str
    frags: int = 0
    deaths: int = 0
    suicides: int = 0
    hits: int = 0
    tics: int = 0  # The missed tics are included.
    missed_tics: int = 0
    failed_tics: int = 0  # These fell back to safe controls.
    tick_ms: TickTimes = field(default_factory=TickTimes)
    provider: str = ""
    out_of_sync: bool = False
    ended: Ending = "playing"
    ledger: Ledger = field(default_factory=Ledger)
    team_kills: int = 0
    episode: int = 1
    lag_tics: int | None = None  # This is the median, from a pull of the trigger to the shot.


class Tally:
    """Counts a match in constant memory."""

    def __init__(self, name: str, provider: str, episode: int = 1) -> None:
        self.failed_tics = 0
        self.out_of_sync = False
        self.lags: Counter[int] = Counter()  # The agent believed in each lag for so many tics.
        self.bookkeeper = Bookkeeper()
        self._name = name
        self._provider = provider
        self._status = Status()
        self._episode = episode
        self._carried_over: Status | None = Status() if episode == 1 else None
        self._suicides = 0
        self._team_kills = 0
        self._last_tic: int | None = None
        self._seen_tics = 0
        self._missed_tics = 0
        self._histogram: Counter[int] = Counter()
        self._slowest_ms = 0.0

    def count_status(self, status: Status) -> bool:
        """Return whether the score has changed."""
        # Before ViZDoom 1.3.3, these two counters carry over from one episode to the next.
        carried = self._carried_over = self._carried_over or status
        if carried.deaths or carried.hits:
            deaths, hits = status.deaths - carried.deaths, status.hits - carried.hits
            status = replace(status, deaths=max(0, deaths), hits=max(0, hits))
        before, self._status = self._status, status
        # A frag is lost by killing oneself or a team-mate, and only the first is also a death.
        lost = max(0, before.frags - status.frags)
        suicides = min(lost, max(0, status.deaths - before.deaths))
        self._suicides += suicides
        self._team_kills += lost - suicides
        return (status.frags, status.deaths) != (before.frags, before.deaths)

    def count_tic(self, tic: int) -> None:
        if self._last_tic is None or tic > self._last_tic:
            self._seen_tics += 1
            self._missed_tics += 0 if self._last_tic is None else tic - self._last_tic - 1
            self._last_tic = tic

    def count_time(self, tick_ms: float) -> None:
        self._histogram[min(int(tick_ms / _BIN_MS), _BINS)] += 1
        self._slowest_ms = max(self._slowest_ms, tick_ms)

    def report(self, ended: Ending = "playing") -> Report:
        return Report(
            name=self._name,
            frags=self._status.frags,
            deaths=self._status.deaths,
            suicides=self._suicides,
            hits=self._status.hits,
            tics=self._seen_tics + self._missed_tics,
            missed_tics=self._missed_tics,
            failed_tics=self.failed_tics,
            tick_ms=TickTimes(*(round(self._percentile_ms(p), 2) for p in (0.5, 0.99, 1.0))),
            provider=self._provider,
            out_of_sync=self.out_of_sync,
            ended=ended,
            ledger=self.bookkeeper.ledger(),
            team_kills=self._team_kills,
            episode=self._episode,
            lag_tics=_percentile(self.lags, 0.5),
        )

    def _percentile_ms(self, share: float) -> float:
        """Return the upper edge of the bin, so that the figure is never too low."""
        index = _percentile(self._histogram, share)
        if index is None or index == _BINS:
            return self._slowest_ms
        return min((index + 1) * _BIN_MS, self._slowest_ms)


def _percentile(counts: Counter[int], share: float) -> int | None:
    remaining = share * counts.total()
    for value in sorted(counts):
        if (remaining := remaining - counts[value]) <= 0:
            return value
    return None
