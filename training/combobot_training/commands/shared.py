"""Options and output that several of these commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from combobot.support import terminal

if TYPE_CHECKING:
    from combobot_training.common.checkpoint import Checkpoint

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
Out = Annotated[Path, Option(help="Where the checkpoint goes.", metavar="DIR")]
Init = Annotated[
    Path | None,
    Option(help="Start from this checkpoint's weights. `default` is the shipped one.", metavar="F"),
]


def print_checkpoint(checkpoint: "Checkpoint", out: Path, as_json: bool) -> None:
    from combobot_training.common.checkpoint import checkpoint_path

    path = str(checkpoint_path(out, checkpoint.network))
    if as_json:
        terminal.print_json({"checkpoint": path, "metrics": checkpoint.metrics})
    else:
        rows = [(name, f"{value:.6g}") for name, value in checkpoint.metrics.items()]
        terminal.print_table((path, ""), rows)
