"""Ratings and totals, added up one match at a time, in memory that does not grow with them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest

from openskill.models import PlackettLuce

from combobot.arena.match.results import MatchResult, PlayerResult


@dataclass
class Totals:
    matches: int = 0
    frags: int = 0
    deaths: int = 0
    death_matches: int = 0  # In these matches, deaths could be counted.

    def add(self, player: PlayerResult) -> None:
        self.matches += 1
        self.frags += player.frags
        self.deaths += player.deaths or 0
        self.death_matches += player.deaths is not None

    def means(self) -> dict[str, float | None]:
        return {
            "frags": self.frags / self.matches if self.matches else None,
            "deaths": self.deaths / self.death_matches if self.death_matches else None,
        }


@dataclass
class Latency:
    """Only our own players report these. The times are those of the worst match."""

    p50_ms: float = 0.0
    p99_ms: float = 0.0
    max_ms: float = 0.0
    tics: int = 0
    missed_tics: int = 0


@dataclass
class Standing:
    name: str
    rating: float
    deviation: float
    wins: int = 0
    forfeits: int = 0
    last_forfeit: str | None = None
    totals: Totals = field(default_factory=Totals)
    maps: dict[str, Totals] = field(default_factory=dict)
    frags_over_time: list[int] = field(default_factory=list)  # It is summed over the matches.
    latency: Latency | None = None

    def add(self, player: PlayerResult, map_name: str) -> None:
        self.totals.add(player)
        self.maps.setdefault(map_name, Totals()).add(player)
        curves = zip_longest(self.frags_over_time, player.frags_over_time, fillvalue=0)
        self.frags_over_time = [before + now for before, now in curves]
        if player.forfeit is not None:
            self.forfeits, self.last_forfeit = self.forfeits + 1, player.forfeit
        if (report := player.report) is not None:
            old = self.latency or Latency()
            self.latency = Latency(
                max(old.p50_ms, report.tick_ms.p50),
                max(old.p99_ms, report.tick_ms.p99),
                max(old.max_ms, report.tick_ms.max),
                old.tics + report.tics,
                old.missed_tics + report.missed_tics,
            )

    def as_json(self, rank: int) -> dict[str, object]:
        return {
            "rank": rank,
            "name": self.name,
            "rating": self.rating,
            "deviation": self.deviation,
            "matches": self.totals.matches,
            "wins": self.wins,
            "forfeits": self.forfeits,
            **self.totals.means(),
            "last_forfeit": self.last_forfeit,
            "maps": {name: totals.means() for name, totals in self.maps.items()},
            "latency": self.latency and vars(self.latency),
        }


def standings(names: Iterable[str], results: Iterable[MatchResult]) -> list[Standing]:
    """Rate the entrants, best first. In a match, a forfeit ranks below everyone who finished."""
    model = PlackettLuce()
    table = {name: Standing(name, model.mu, model.sigma) for name in names}
    for result in results:
        players = [player for player in result.players if player.name in table]
        merits = [(0, 0) if p.forfeit else (1, _side_frags(p, result)) for p in players]
        ranks = [float(sum(other > merit for other in merits)) for merit in merits]
        rows = [table[player.name] for player in players]
        for row, player in zip(rows, players, strict=True):
            row.add(player, result.map)
        if len(rows) < 2:
            continue
        teams = [[model.rating(row.rating, row.deviation)] for row in rows]
        rated = model.rate(teams, ranks=list(ranks))
        winners = [player for player, rank in zip(players, ranks, strict=True) if rank == 0]
        outright = len({one.name if one.team is None else one.team for one in winners}) == 1
        for row, rank, (rating,) in zip(rows, ranks, rated, strict=True):
            row.rating, row.deviation = rating.mu, rating.sigma
            row.wins += rank == 0 and outright
    return sorted(table.values(), key=lambda row: (-row.rating, row.name))


def _side_frags(player: PlayerResult, result: MatchResult) -> int:
    """In team play, a player is ranked by the frags of the whole team."""
    if player.team is None:
        return player.frags
    return sum(other.frags for other in result.players if other.team == player.team)
