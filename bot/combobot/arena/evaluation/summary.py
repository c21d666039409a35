"""One player's figures over a suite's matches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median_low

from combobot.arena.evaluation.statistics import Estimate, estimate
from combobot.arena.match.results import MatchResult
from combobot.client.ledger import DEATH_CAUSES, TIME_USES, Ledger
from combobot.client.report import Report, TickTimes
from combobot.view.causes import KILLERS
from combobot.world.scene import SUICIDE_CAUSES

MISSED_SHARE = 0.01  # Missing more of a match's tics than this costs frags.


@dataclass(frozen=True)
class MatchRow:
    """A match, as it went for its first player."""

    map: str
    seed: int | None
    minutes: float
    score: float
    frags: int  # The host counted these.
    own_frags: int  # The player counted these itself.
    deaths: int
    suicides: int
    hits: int
    best_bot_frags: int
    won: bool  # A shared first place is not a win.
    tics: int
    missed_tics: int
    tick_ms: TickTimes
    out_of_sync: bool
    forfeit: str | None
    players: list[dict[str, object]]
    ledger: Ledger
    lag_tics: int | None
    rival_frags: int | None  # A rival is a second entrant.

    @classmethod
    def of(cls, result: MatchResult, per_minutes: float) -> "MatchRow":
        ours, *others = result.players
        report = ours.report or Report(ours.name)
        return cls(
            map=result.map,
            seed=result.seed,
            minutes=result.minutes,
            score=ours.frags * per_minutes / result.minutes,
            frags=ours.frags,
            own_frags=report.frags,
            deaths=report.deaths,
            suicides=report.suicides,
            hits=report.hits,
            best_bot_frags=max((p.frags for p in others if p.kind == "built-in"), default=0),
            won=ours.frags > max((p.frags for p in others), default=0) and ours.forfeit is None,
            tics=report.tics,
            missed_tics=report.missed_tics,
            tick_ms=report.tick_ms,
            out_of_sync=report.out_of_sync,
            forfeit=ours.forfeit,
            players=[{"name": player.name, "frags": player.frags} for player in result.players],
            ledger=report.ledger,
            lag_tics=report.lag_tics,
            rival_frags=next((p.frags for p in others if p.kind != "built-in"), None),
        )

    @property
    def missed_share(self) -> float:
        return self.missed_tics / max(1, self.tics)


@dataclass(frozen=True)
class Summary:
    """Deaths, suicides and hits are means over as many minutes as the score."""

    score: Estimate
    worst: float
    deaths: float
    suicides: float
    hits: float
    won: float  # This is a share of the matches.
    best_bot: float  # This is the mean score of each match's best built-in bot.
    ratio_to_best_bot: float | None
    rival_score: float | None
    missed_share: float
    overloaded: int  # So many matches missed over MISSED_SHARE of their tics.
    median_lag_tics: int | None
    forfeits: int
    count: int
    # Shares of the time, deaths, suicides and frags by cause, and each Combo-Action's share.
    ledger: dict[str, dict[str, float]]

    @classmethod
    def of(cls, rows: Sequence[MatchRow], per_minutes: float) -> "Summary":
        def rate(key: str) -> float:
            return fmean(getattr(row, key) * per_minutes / row.minutes for row in rows)

        def entry(page: str, key: str) -> float:
            return fmean(
                getattr(r.ledger, page).get(key, 0) * per_minutes / r.minutes for r in rows
            )

        all_tics = sum(entry("tics", use) for use in TIME_USES)
        combos = sum((Counter(row.ledger.combos) for row in rows), Counter[str]())
        weapons = sum((Counter(row.ledger.frags) for row in rows), Counter[str]())
        lags = [row.lag_tics for row in rows if row.lag_tics is not None]
        score, best_bot = estimate([row.score for row in rows]), rate("best_bot_frags")
        return cls(
            score=score,
            worst=min(row.score for row in rows),
            deaths=rate("deaths"),
            suicides=rate("suicides"),
            hits=rate("hits"),
            won=fmean(row.won for row in rows),
            best_bot=best_bot,
            ratio_to_best_bot=score.mean / best_bot if best_bot > 0 else None,
            rival_score=None if rows[0].rival_frags is None else rate("rival_frags"),
            missed_share=sum(r.missed_tics for r in rows) / max(1, sum(r.tics for r in rows)),
            overloaded=sum(row.missed_share > MISSED_SHARE for row in rows),
            median_lag_tics=median_low(lags) if lags else None,
            forfeits=sum(row.forfeit is not None for row in rows),
            count=len(rows),
            ledger={
                "time": {use: entry("tics", use) / max(all_tics, 1) for use in TIME_USES},
                "deaths": {cause: entry("deaths", cause) for cause in DEATH_CAUSES},
                "suicides": {cause: entry("suicides", cause) for cause in SUICIDE_CAUSES},
                "killed_by": {cause: entry("killed_by", cause) for cause in KILLERS},
                "frags": {weapon: entry("frags", weapon) for weapon, _ in weapons.most_common()},
                "combos": {name: tics / combos.total() for name, tics in combos.most_common()},
            },
        )


def by_map(rows: Sequence[MatchRow], per_minutes: float) -> dict[str, Summary]:
    maps = sorted({row.map for row in rows})
    return {name: Summary.of([r for r in rows if r.map == name], per_minutes) for name in maps}
