"""What the commands that train one network share: their options, their run and their output."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from combobot.support import options, terminal
from combobot.support.extras import require_extra
from combobot_training.commands.shared import RUNS, Assignments, Threads

if TYPE_CHECKING:
    from combobot_training.common.checkpoint import Checkpoint
    from combobot_training.common.overrides import Settings
    from combobot_training.common.run import Run


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    out: Annotated[Path, Option(help="Where the checkpoint goes.", metavar="DIR")] = RUNS
    assignments: Assignments = None
    seed: options.Seed = 0
    init: Annotated[
        Path | None,
        Option(
            help="Start from this checkpoint's weights. `default` is the shipped one.", metavar="F"
        ),
    ] = None
    device: options.DeviceName = "auto"
    threads: Threads = None
    as_json: options.Json = False

    def __post_init__(self) -> None:
        require_extra("train")

    def changes(self, **flags: float | None) -> list[str]:
        """Return the flags that were given as assignments, followed by those of `--set`."""
        given = [f"{name}={value}" for name, value in flags.items() if value is not None]
        return [*given, *(self.assignments or ())]

    def changed(self, settings: "Settings") -> "Settings":
        from combobot_training.common.overrides import overridden

        return overridden(settings, self.changes())

    def start(self, network: str) -> Path | None:
        from combobot.agent.vision.model_files import starting_checkpoint

        return self.init and starting_checkpoint(self.init, network)

    def run(self, network: str, workers: int | None = None) -> "Run":
        from combobot_training.common.run import Run

        return Run.prepare(self.out, self.device, self.threads, self.start(network), workers)

    def report(self, checkpoint: "Checkpoint") -> None:
        from combobot_training.common.checkpoint import checkpoint_path

        path = str(checkpoint_path(self.out, checkpoint.network))
        result = {"checkpoint": path, "metrics": checkpoint.metrics}
        rows = ((name, f"{value:.6g}") for name, value in checkpoint.metrics.items())
        terminal.print_result(self.as_json, result, (path, ""), rows)
