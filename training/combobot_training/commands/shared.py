"""Options that several of these commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

DATA = Path("data")

Wads = Annotated[
    list[Path] | None,
    Option(help="Repeatable. Default: the training maps that are installed.", metavar="F"),
]
Maps = Annotated[list[str] | None, Option("--map", help="Only this; repeatable.", metavar="M")]
