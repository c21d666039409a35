"""One player's own account of a match."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from combobot.client.ledger import Bookkeeper, Ledger
from combobot.world.controls import Controls
from combobot.world.observation import Observation, Status
from combobot.world.scene import Scene

Ending = Literal["playing", "finished", "interrupted", "no_connection", "host_lost", "engine_lost"]

_BIN_MS = 0.1
_BINS = 1000  # Slower ticks share the last bin.
_LONGEST_LAG_TICS = 12  # An earlier press than this has had its effect.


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

    def __init__(self, name: str, provider: str, episode: int = 1, in_a_team: bool = False) -> None:
        self.failed_tics = 0
        self.out_of_sync = False
        self._lags: Counter[int] = Counter()  # So many pulls had each lag.
        self._pulled_tic: int | None = None
        self._pressed_tic = 0
        self._bookkeeper = Bookkeeper()
        self._blank = Report(name, provider=provider, episode=episode)
        self._status = Status()
        self._carried_over: Status | None = Status() if episode == 1 else None
        self._in_a_team = in_a_team
        self._unseen_deaths = 0
        self._suicides = 0
        self._team_kills = 0
        self._last_tic: int | None = None
        self._seen_tics = 0
        self._missed_tics = 0
        self._histogram: Counter[int] = Counter()
        self._slowest_ms = 0.0

    def count(
        self, observation: Observation, scene: Scene | None, controls: Controls, tick_ms: float
    ) -> bool:
        """Count a tic that the agent has answered. Return whether the score has changed."""
        self.count_time(tick_ms)
        self._time_the_trigger(observation, controls)
        self.count_tic(observation.tic)
        scored = self.count_status(observation.status)
        self._bookkeeper.count(self._status, scene, observation.scorer)
        return scored

    def _time_the_trigger(self, observation: Observation, controls: Controls) -> None:
        """A weapon stops being ready in the tic in which the world applies a fresh pull."""
        tic, status = observation.tic, observation.status
        if status.dead or tic - 1 != self._last_tic:  # We cannot tell when that was.
            self._pulled_tic = None
        elif self._pulled_tic is not None and not status.attack_ready:
            self._lags[tic - self._pulled_tic] += 1
            self._pulled_tic = None
        if controls.attack and status.attack_ready and tic - self._pressed_tic > _LONGEST_LAG_TICS:
            self._pulled_tic = tic
        if controls.attack or controls.weapon_slot:
            self._pressed_tic = tic

    def count_status(self, status: Status) -> bool:
        """Return whether the score has changed."""
        # Before ViZDoom 1.3.3, these two counters carry over from one episode to the next.
        carried = self._carried_over = self._carried_over or status
        before, deaths = self._status, max(0, status.deaths - carried.deaths) + self._unseen_deaths
        deaths += self._count_losses(before, status, seen_deaths=max(0, deaths - before.deaths))
        self._status = replace(status, deaths=deaths, hits=max(0, status.hits - carried.hits))
        return (status.frags, deaths) != (before.frags, before.deaths)

    def _count_losses(self, before: Status, now: Status, seen_deaths: int) -> int:
        """Count team kills and suicides, and return how many deaths the engine has overlooked.

        It counts a death only when it shows us alive and then dead. So it overlooks a death in the
        tic of a spawn, and one that missed tics hide.
        """
        kills, gain = max(0, now.kills - before.kills), now.frags - before.frags
        # A team-mate's death is a kill that costs a frag, and a suicide costs one too.
        shortfall = max(0, kills - gain)
        team_kills = min(kills, shortfall // 2) if self._in_a_team or gain < 0 else 0
        reborn = now.damage_taken - before.damage_taken >= before.health > 0 and now.health >= 100
        deaths = max(seen_deaths, int(reborn))
        suicides = max(-gain - team_kills, min(shortfall - 2 * team_kills, deaths))
        self._team_kills += team_kills
        self._suicides += suicides
        unseen = max(deaths, suicides) - seen_deaths
        self._unseen_deaths += unseen
        return unseen

    def count_tic(self, tic: int) -> None:
        if self._last_tic is None or tic > self._last_tic:
            self._seen_tics += 1
            self._missed_tics += 0 if self._last_tic is None else tic - self._last_tic - 1
            self._last_tic = tic

    def count_time(self, tick_ms: float) -> None:
        self._histogram[min(int(tick_ms / _BIN_MS), _BINS)] += 1
        self._slowest_ms = max(self._slowest_ms, tick_ms)

    def report(self, ended: Ending = "playing") -> Report:
        return replace(
            self._blank,
            frags=self._status.frags,
            deaths=self._status.deaths,
            suicides=self._suicides,
            hits=self._status.hits,
            tics=self._seen_tics + self._missed_tics,
            missed_tics=self._missed_tics,
            failed_tics=self.failed_tics,
            tick_ms=TickTimes(*(round(self._percentile_ms(p), 2) for p in (0.5, 0.99, 1.0))),
            out_of_sync=self.out_of_sync,
            ended=ended,
            ledger=self._bookkeeper.ledger(),
            team_kills=self._team_kills,
            lag_tics=_percentile(self._lags, 0.5),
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
