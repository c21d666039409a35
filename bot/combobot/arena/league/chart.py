"""The geometry of the report's chart of frags over time."""

import math

from combobot.arena.league.standings import Standing
from combobot.arena.match.results import FRAGS_EVERY_S

WIDTH = 640
HEIGHT = 260
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#8c564b")


def frag_chart(table: list[Standing], minutes: float) -> dict[str, object]:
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
        return round(HEIGHT * (high - frags) / (high - low), 1)

    return {
        "width": WIDTH,
        "height": HEIGHT,
        "curves": [
            (name, colour, " ".join(f"{WIDTH * m / minutes:.1f},{y_of(f)}" for m, f in points))
            for colour, (name, points) in zip(COLOURS, series.items(), strict=False)
        ],
        "x_ticks": [(WIDTH * n / 5, f"{minutes * n / 5:.3g}") for n in range(6)],
        "y_ticks": [(y_of(frags), str(frags)) for frags in range(low, high + 1, step)],
    }
