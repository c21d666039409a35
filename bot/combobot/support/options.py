"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class Skill(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    FULL = "full"


Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
WadFile = Annotated[
    Path | None,
    Option(help="The maps. Default: those in ./_vizdoom.cfg, else vizdoom's cig.wad.", metavar="F"),
]
IwadFile = Annotated[Path | None, Option(help="The game's art. Default: Freedoom.", metavar="F")]
MapName = Annotated[
    str | None,
    Option("--map", help="Default: map02 of cig.wad, or another WAD's first.", metavar="M"),
]
Minutes = Annotated[float, Option(help="The match's length.", metavar="X")]
Bots = Annotated[
    int | None, Option(min=0, help="Built-in bots. Default: 7, if they fit.", metavar="N")
]
ProfileName = Annotated[
    str | None,
    Option(
        help="champion (the default), paper, a variant such as paper-random, or a .py file.",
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
    Path | None, Option(help="A folder of ONNX files. Default: those shipped.", metavar="DIR")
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
