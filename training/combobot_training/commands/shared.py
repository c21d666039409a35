"""Options that several of these commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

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


def with_option_group(command: Callable[..., None]) -> Callable[..., None]:
    """Give typer the fields of the command's first parameter, a dataclass, as further options."""
    first, *own = signature(command).parameters.values()
    shared = signature(first.annotation).parameters

    @wraps(command)
    def run(**given: Any) -> None:
        command(first.annotation(**{name: given.pop(name) for name in shared}), **given)

    flat = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *shared.values())]
    run.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in flat}
    return run
