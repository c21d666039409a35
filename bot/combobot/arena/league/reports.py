"""A league's JSON, CSV and HTML, made from its stored matches."""

import codecs
import csv
import math
from collections.abc import Iterable, Iterator
from typing import Any

import jinja2

from combobot.arena.league.file import League
from combobot.arena.league.schedule import log_name, match_count, overview_name
from combobot.arena.league.standings import Standing, standings
from combobot.arena.league.store import MATCH_FILES
from combobot.arena.match.results import FRAGS_EVERY_S
from combobot.arena.store import Store
from combobot.support import formats
from combobot.support.files import replacing

STANDING_COLUMNS = (
    "rank",
    "name",
    "rating",
    "deviation",
    "matches",
    "wins",
    "forfeits",
    "frags",
    "deaths",
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

CHART_WIDTH = 640
CHART_HEIGHT = 260
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#8c564b")


def write_reports(league: League, store: Store) -> dict[str, Any]:
    """Write the reports, and return what `standings.json` holds beside its format."""
    planned = match_count(league)
    table = standings(league.entrants, (result for _, result in store.results(planned)))
    rows = [standing.as_json(rank) for rank, standing in enumerate(table, start=1)]
    summary = {
        "name": league.title,
        "planned": planned,
        "played": sum(map(store.has, range(planned))),
        "minutes": league.rules.minutes,
        "standings": rows,
    }
    formats.LEAGUE_RESULTS.write(store.folder / "standings.json", summary, indent=1)
    _write_csv(
        store, "standings.csv", STANDING_COLUMNS, ([r[c] for c in STANDING_COLUMNS] for r in rows)
    )
    match_columns = ("match", "map", "name", "frags", "deaths", "forfeit")
    _write_csv(store, "matches.csv", match_columns, _match_rows(store, planned))
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = pages.get_template("report.html").generate(
        **summary,
        maps=list(dict.fromkeys(league.maps)),
        chart=_frag_chart(table, league.rules.minutes),
        late_entrants=league.late_entrants,
        matches=_match_entries(store, planned),
    )
    with replacing(store.folder / "report.html") as file:
        file.writelines(part.encode() for part in page)
    return summary


def _match_entries(store: Store, planned: int) -> Iterator[dict[str, object]]:
    """Each match with its players, best first, and links to those of its files that exist."""

    def link(name: str) -> str | None:
        return f"{MATCH_FILES}/{name}" if (store.folder / MATCH_FILES / name).exists() else None

    for number, result in store.results(planned):
        players = [(one, link(log_name(number, index))) for index, one in enumerate(result.players)]
        players.sort(key=lambda pair: (pair[0].forfeit is not None, -pair[0].frags))
        overview = link(overview_name(number))
        yield {"number": number + 1, "map": result.map, "overview": overview, "players": players}


def _match_rows(store: Store, planned: int) -> Iterator[list[object]]:
    for number, result in store.results(planned):
        for player in result.players:
            yield [number + 1, result.map, player.name, player.frags, player.deaths, player.forfeit]


def _write_csv(
    store: Store, name: str, columns: Iterable[str], rows: Iterable[Iterable[object]]
) -> None:
    with replacing(store.folder / name) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file))
        writer.writerow(columns)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    """A spreadsheet would run a name such as `=HYPERLINK(...)`; an apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return round(value, 2) if isinstance(value, float) else value


def _frag_chart(table: list[Standing], minutes: float) -> dict[str, object]:
    """Chart the leaders' mean frags through a match, for as many leaders as there are colours."""
    series = {}
    for row in (row for row in table[: len(COLOURS)] if row.totals.matches):
        sums = [
            (n * FRAGS_EVERY_S / 60, frags) for n, frags in enumerate([0, *row.frags_over_time])
        ]
        sums.append((minutes, row.totals.frags))
        series[row.name] = [(minute, frags / row.totals.matches) for minute, frags in sums]
    values = [0.0, 1.0, *(frags for points in series.values() for _, frags in points)]
    step = math.ceil((max(values) - min(values)) / 5)
    low, high = step * math.floor(min(values) / step), step * math.ceil(max(values) / step)

    def y_of(frags: float) -> float:
        return round(CHART_HEIGHT * (high - frags) / (high - low), 1)

    return {
        "width": CHART_WIDTH,
        "height": CHART_HEIGHT,
        "curves": [
            (
                name,
                colour,
                " ".join(f"{CHART_WIDTH * m / minutes:.1f},{y_of(f)}" for m, f in points),
            )
            for colour, (name, points) in zip(COLOURS, series.items(), strict=False)
        ],
        "x_ticks": [(CHART_WIDTH * n / 5, f"{minutes * n / 5:.3g}") for n in range(6)],
        "y_ticks": [(y_of(frags), str(frags)) for frags in range(low, high + 1, step)],
    }
