"""An experiment's results: tables and a plot, and their files."""

import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from combobot.arena.evaluation.statistics import Estimate
from combobot.support.files import write_atomically

Cell = str | int | float | Estimate | None


@dataclass(frozen=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def texts(self) -> list[list[str]]:
        return [[_text(cell) for cell in row] for row in self.rows]

    def markdown(self) -> str:
        head, *body = (f"| {' | '.join(row)} |" for row in (self.headers, *self.texts))
        return "\n".join((f"{self.title}:", "", head, "|---" * len(self.headers) + "|", *body, ""))

    def plain(self) -> dict[str, object]:
        cells = ((asdict(c) if isinstance(c, Estimate) else c for c in row) for row in self.rows)
        return {
            "title": self.title,
            "rows": [dict(zip(self.headers, row, strict=True)) for row in cells],
        }


@dataclass(frozen=True)
class Findings:
    tables: Sequence[Table]
    plot: Figure

    def write(self, folder: Path) -> dict[str, Path]:
        paths, picture = {"table": folder / "table.md", "plot": folder / "plot.png"}, io.BytesIO()
        self.plot.savefig(picture, format="png", dpi=90)
        write_atomically(paths["plot"], picture.getvalue())
        write_atomically(paths["table"], "\n".join(t.markdown() for t in self.tables).encode())
        return paths


def panels(titles: Sequence[str], shared: bool = True) -> tuple[Figure, list[Axes]]:
    """Make plots side by side. With `shared`, they have one vertical scale."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    row: list[Axes] = list(figure.subplots(1, len(titles), sharey=shared, squeeze=False)[0])
    for axes, title in zip(row, titles, strict=True):
        axes.set_title(title)
        axes.grid(alpha=0.3)
        axes.set_axisbelow(True)
    return figure, row


def bars(axes: Axes, names: Sequence[str], values: Sequence[Estimate], label: str = "") -> None:
    radii = [0.0 if one.high is None else one.high - one.mean for one in values]
    axes.barh(names, [one.mean for one in values], xerr=radii, label=label)


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.3f}" if 0 < abs(cell) < 1 else f"{cell:.2f}"
    return "-" if cell is None else str(cell)
