"""Options that several of these commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DATA, RUNS = Path("data"), Path("runs")

Wads = Annotated[
    list[Path] | None,
    Option(help="Repeatable. Default: the training maps that are installed.", metavar="F"),
]
Maps = Annotated[list[str] | None, Option("--map", help="Only this; repeatable.", metavar="M")]
EvaluationMaps = Annotated[
    bool, Option("--evaluation-maps", help="Allow a suite's maps among those of --wad.")
]
Assignments = Annotated[
    list[str] | None, Option("--set", help="Change a setting; repeatable.", metavar="KEY=VALUE")
]
Threads = Annotated[
    int | None, Option(min=1, max=1024, help="Torch's threads. Default: one a core.", metavar="N")
]
