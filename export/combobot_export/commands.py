"""`bot export`. Importing this loads no torch."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from combobot.support import options, terminal
from combobot.support.extras import require_extra

app = Typer()


@app.command()
def export(
    checkpoints: Annotated[
        Path,
        Option(
            help="From `bot train`. What it lacks is copied from the shipped models.", metavar="DIR"
        ),
    ] = Path("runs"),
    out: Annotated[Path, Option(help="The model folder.", metavar="DIR")] = Path("my-models"),
    ensemble: Annotated[
        int | None,
        Option(min=1, max=64, help="Join a Q-network's last N snapshots.", metavar="N"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write checkpoints as ONNX files, checked against torch."""
    require_extra("train")
    from combobot_export.export import export_models

    errors = export_models(checkpoints, out, ensemble)
    result = {"out": str(out), "max_error": errors}
    rows = [(out / f"{name}.onnx", f"{error:.1e}") for name, error in errors.items()]
    terminal.print_result(as_json, result, ("model", "largest difference from torch"), rows)
