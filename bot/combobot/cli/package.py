"""`bot package`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from combobot.engine.names import DEFAULT_NAME
from combobot.support import options, terminal


def package(
    team: Annotated[str, Option(help="Names the zip and the player.", metavar="T")] = DEFAULT_NAME,
    out: Annotated[Path, Option(help="Where the zip goes.", metavar="DIR")] = Path(),
    profile: options.ProfileName = None,
    models: options.Models = None,
    include: Annotated[
        list[Path] | None, Option(help="A file that your profile loads; repeatable.", metavar="F")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a competition submission, TEAM_track1n2.zip."""
    from combobot.agent.spec import AgentSpec
    from combobot.tools.submission import write_submission

    path = write_submission(team, AgentSpec.checked(profile, models, "cpu"), out, include or ())
    if as_json:
        terminal.print_json({"path": str(path), "bytes": path.stat().st_size})
    else:
        terminal.print_text(str(path))
