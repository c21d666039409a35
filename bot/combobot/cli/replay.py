"""`bot replay`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from combobot.support import options, terminal
from combobot.support.errors import BadInput, CheckFailed
from combobot.support.extras import require_extra

SHOWN_STRETCHES = 20


def replay(
    file: Annotated[Path, Argument(help="The output of --record.", metavar="FILE")],
    profile: Annotated[
        str | None, Option(help="A name or a .py file. Default: the recorded one.", metavar="P")
    ] = None,
    models: options.Models = None,
    device: options.DeviceName = options.Device.AUTO,
    video: options.VideoFile = None,
    check: Annotated[bool, Option("--check", help="Exit with 1 if any decision differs.")] = False,
    as_json: options.Json = False,
) -> None:
    """Run a player over a recording, and show where it decides otherwise."""
    from combobot.agent.spec import AgentSpec, names_a_file
    from combobot.view import replay as replaying
    from combobot.view.outlets import Outlets, Wishes
    from combobot.view.recording import Recording

    recording = Recording(file)
    opening = recording.opening
    if video is not None:
        require_extra("video")
        if video.exists() and video.samefile(file):
            raise BadInput(f"--video would overwrite the recording {file}")
    if profile is None and names_a_file(opening.profile):  # a recording must not run code
        raise BadInput(f"{file} was played by the file {opening.profile}: name it with --profile")
    player = AgentSpec.checked(profile or opening.profile, models, device, opening.skill)
    comparison = replaying.Comparison()
    with Outlets(Wishes(video)) as outlets, terminal.status_line() as show:
        for entry, moment in replaying.replay(recording, player):
            comparison.add(entry, moment)
            outlets.add(moment)
            show(f"{comparison.differing_tics} of {comparison.tics} tics differ")

    summary = f"{comparison.differing_tics} of {comparison.tics} tics differ"
    if as_json:
        counts = {"tics": comparison.tics, "differing_tics": comparison.differing_tics}
        stretches = [asdict(one) for one in comparison.stretches]
        heading = {"recorded": asdict(opening), "profile": player.profile_name}
        terminal.print_json({**heading, **counts, "differences": stretches})
    else:
        if shown := comparison.stretches[:SHOWN_STRETCHES]:
            terminal.print_table(
                ("tics", "recorded", "replayed", "controls that differ"),
                [
                    (f"{s.first_tic}-{s.last_tic}", s.recorded, s.replayed, " ".join(s.controls))
                    for s in shown
                ],
            )
        if more := len(comparison.stretches) - len(shown):
            terminal.print_text(f"and {more} more stretches, which --json lists")
        terminal.print_text(summary)
    if check and comparison.differing_tics:
        raise CheckFailed(summary)
