"""Options that several commands share."""

import logging
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

log = logging.getLogger(__name__)

Device = Literal["auto", "cpu", "cuda"]
Skill = Literal["easy", "medium", "hard", "full"]

Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
# It is a list only so that `last_wad` can warn of a second one.
WadOption = Annotated[
    list[Path] | None,
    Option(
        "--wad",
        help="The maps, as a WAD or PK3. Default: those in ./_vizdoom.cfg, else vizdoom's cig.wad.",
        metavar="F",
    ),
]
SuiteWad = Annotated[
    list[Path] | None,
    Option("--wad", help="The suite's WAD or, with no --suite, your own.", metavar="F"),
]
MoreFiles = Annotated[
    list[Path] | None,
    Option("--file", help="A further WAD, PK3 or DeHackEd patch; repeatable.", metavar="F"),
]
IwadFile = Annotated[Path | None, Option(help="The game's art. Default: Freedoom.", metavar="F")]
MapRotation = Annotated[
    list[str] | None,
    Option(
        "--map",
        help="Repeat it to play several in turn. Default: map02 of cig.wad, or a WAD's first.",
        metavar="M",
    ),
]
RespawnDelay = Annotated[int, Option(min=0, max=600, help="Seconds spent dead.", metavar="S")]
FragLimit = Annotated[
    int, Option(min=0, max=10_000, help="End at so many frags. 0 is no limit.", metavar="N")
]
BotsFile = Annotated[
    Path | None, Option(help="Built-in bots of your own, as in the engine's bots.cfg.", metavar="F")
]
Teams = Annotated[int, Option(help="Play in 2 to 4 teams, with friendly fire.", metavar="N")]
GameArgs = Annotated[
    list[str] | None, Option(help="Further arguments for the host's engine.", metavar="TEXT")
]
Colour = Annotated[
    str | None,
    Option(
        "--color",
        "--colour",
        help="green, gray, brown, red, light-gray, light-brown, light-red, light-blue, or 0 to 7.",
        metavar="C",
    ),
]
Minutes = Annotated[float, Option(help="The match's length.", metavar="X")]
Bots = Annotated[
    int | None, Option(min=0, help="Built-in bots. Default: 7, if they fit.", metavar="N")
]
ProfileName = Annotated[
    str | None,
    Option(
        help="ace (the default), champion, paper, a variant such as paper-random, or a .py file.",
        metavar="P",
    ),
]
SkillName = Annotated[Skill, Option(case_sensitive=False, help="The bot's reactions and aim.")]
VideoFile = Annotated[
    Path | None, Option(help="Write an MP4 of what the bot sees and thinks.", metavar="F")
]
RecordFile = Annotated[Path | None, Option(help="Save the match for `bot replay`.", metavar="F")]
Watch = Annotated[bool, Option("--watch", help="Show what the bot sees and thinks in a window.")]
Models = Annotated[
    Path | None,
    Option(
        help="A folder of ONNX files, or a shipped one: default, fast or rpnmini.", metavar="DIR"
    ),
]
DeviceName = Annotated[Device, Option(case_sensitive=False, help="Where the networks run.")]
Seed = Annotated[
    int, Option(min=0, max=2**31 - 1, help="The same seed repeats a run.", metavar="N")
]
Workers = Annotated[
    int | None, Option(min=1, max=1024, help="Games at once. Default: one a core.", metavar="N")
]
Cluster = Annotated[
    str | None, Option(help="Run the games on this Dask scheduler's workers.", metavar="ADDRESS")
]


def last_wad(wads: list[Path] | None) -> Path | None:
    if wads and len(wads) > 1:
        log.warning("only the last --wad, %s, is loaded: name further files with --file", wads[-1])
    return wads[-1] if wads else None


def with_option_group(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so it is shown the fields of the one dataclass parameter.

    With a default, they stand in that parameter's place and take its values. Without, they go last.
    """
    own = list(signature(command).parameters.values())
    (group,) = (one for one in own if is_dataclass(one.annotation))
    shared, place = list(signature(group.annotation).parameters.values()), len(own)
    if group.default is not group.empty:
        shared = [one.replace(default=getattr(group.default, one.name)) for one in shared]
        place = own.index(group)
    own.remove(group)

    @wraps(command)
    def run(**given: Any) -> None:
        chosen = {one.name: given.pop(one.name) for one in shared}
        command(**given, **{group.name: group.annotation(**chosen)})

    flat = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own[:place], *shared, *own[place:])]
    run.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in flat}
    return run
