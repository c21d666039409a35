"""`bot replay`."""

import math
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from combobot.support import options, terminal
from combobot.support.errors import BadInput, CheckFailed
from combobot.world.observation import TICS_PER_SECOND

if TYPE_CHECKING:
    from combobot.view.replay import Event, Review

SHOWN_STRETCHES = 20
_TIME = re.compile(r"((?P<minutes>\d{1,6}):)?(?P<seconds>\d{1,8}(\.\d*)?|\.\d+)", re.ASCII)


def replay(
    file: Annotated[Path, Argument(help="The output of --record.", metavar="FILE")],
    profile: Annotated[
        str | None, Option(help="A name or a .py file. Default: the recorded one.", metavar="P")
    ] = None,
    models: options.Models = None,
    device: options.DeviceName = "auto",
    video: options.VideoFile = None,
    start: Annotated[
        str | None,
        Option("--from", help="Start at this time, in seconds or as M:SS.", metavar="S"),
    ] = None,
    end: Annotated[str | None, Option("--to", help="Stop at this time.", metavar="S")] = None,
    check: Annotated[bool, Option("--check", help="Exit with 1 if any decision differs.")] = False,
    as_json: options.Json = False,
) -> None:
    """List a recording's frags and deaths, and show where a player would decide otherwise."""
    from combobot.agent.spec import AgentSpec, names_a_file
    from combobot.agent.vision.model_files import shipped_folder_with
    from combobot.view import replay as replaying
    from combobot.view.outputs import Outputs
    from combobot.view.recording import Recording

    start_s = 0.0 if start is None else parse_time(start, "--from")
    end_s = math.inf if end is None else parse_time(end, "--to")
    if end_s <= start_s:
        raise BadInput("--to must be later than --from")
    recording = Recording(file)
    header = recording.header
    if profile is None and names_a_file(header.profile):  # A recording must not run code.
        raise BadInput(f"{file} was played by the file {header.profile}: name it with --profile")
    folder = models or shipped_folder_with(header.models)
    player = AgentSpec.checked(profile or header.profile, folder, device, header.skill)
    review = replaying.Review()
    with Outputs(video) as outputs, terminal.status_line() as show:
        for entry, snapshot in replaying.replay(recording, player):
            seconds = entry.tic / TICS_PER_SECOND
            if seconds > end_s:
                break
            # The player sees the part before the clip too, so that it remembers what it did then.
            review.add(entry, snapshot, counts=seconds >= start_s)
            if seconds >= start_s:
                outputs.add(snapshot)
            show(f"{clock(seconds)}  {review.summary}")

    if not review.tics and (start or end):
        raise BadInput(f"{file} has no tics between --from and --to")
    if as_json:
        terminal.print_json(
            {
                "recorded": asdict(header),
                "profile": player.profile_name,
                "tics": review.tics,
                "differing_tics": review.differing_tics,
                "differences": [asdict(one) for one in review.stretches],
                "events": [asdict(one) for one in review.events],
            }
        )
    else:
        _print_events(review.events)
        _print_differences(review)
    if check and not review.tics:
        raise CheckFailed(f"{file} holds no tics, so there is nothing to check")
    if check and review.differing_tics:
        raise CheckFailed(review.summary)


def parse_time(text: str, flag: str) -> float:
    """Read a time in seconds, such as 95.5, or in minutes and seconds, such as 1:35.5."""
    if not (match := _TIME.fullmatch(text.strip())):
        raise BadInput(f"{flag} takes seconds or MINUTES:SECONDS, such as 95 or 1:35, not {text!r}")
    return 60 * int(match["minutes"] or 0) + float(match["seconds"])


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def _print_events(events: "list[Event]") -> None:
    if not events:
        terminal.print_text("no frags and no deaths")
        return
    terminal.print_table(
        ("time", "event", "cause", "health", "weapon", "enemies in view, by range", "doing"),
        [
            (
                clock(one.seconds),
                f"{one.kind} by {one.killer}" if one.killer else one.kind,
                one.cause,
                one.health,
                one.weapon,
                " ".join(map(str, one.enemy_ranges_units)) or "none",
                one.doing,
            )
            for one in events
        ],
    )


def _print_differences(review: "Review") -> None:
    if shown := review.stretches[:SHOWN_STRETCHES]:
        terminal.print_table(
            ("tics", "recorded", "replayed", "controls that differ"),
            [
                (f"{s.first_tic}-{s.last_tic}", s.recorded, s.replayed, " ".join(s.controls))
                for s in shown
            ],
        )
    if more := len(review.stretches) - len(shown):
        terminal.print_text(f"and {more} more stretches, which --json lists")
    terminal.print_text(review.summary)
