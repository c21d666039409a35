"""`bot match`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from combobot.cli import scores
from combobot.cli.setups import GameFlags
from combobot.engine.names import DEFAULT_NAME, colour_number
from combobot.support import options
from combobot.support.errors import BadInput, EngineLost, OutOfSync

log = logging.getLogger(__name__)

DEFAULT_GAME = GameFlags(minutes=1.0)


@options.with_option_group
def match(
    player: Annotated[
        list[str] | None,
        Option(
            help="A rival's command, with {host} and {wad} filled in. Repeatable.", metavar="CMD"
        ),
    ] = None,
    bots: options.Bots = None,
    game: GameFlags = DEFAULT_GAME,
    colour: options.Colour = None,
    profile: options.ProfileName = None,
    skill: options.SkillName = "full",
    models: options.Models = None,
    device: options.DeviceName = "auto",
    timeout: Annotated[
        int, Option(min=1, max=10**6, help="Seconds that a rival has to join.", metavar="S")
    ] = 60,
    video: options.VideoFile = None,
    record: options.RecordFile = None,
    watch: options.Watch = False,
    as_json: options.Json = False,
) -> None:
    """Host a match on this machine and play in it."""
    from combobot.agent.spec import AgentSpec
    from combobot.arena.match.command import Command
    from combobot.arena.match.entrants import Entrant
    from combobot.arena.match.referee import Match

    own = AgentSpec.checked(profile, models, device, skill)
    own_colour = None if colour is None else colour_number(colour)
    others = [Entrant(None, Command.checked(Command.split(c), Path.cwd())) for c in player or ()]
    games = game.rotation(bots, 1 + len(others))
    if len(games) > 1 and (video or record):
        raise BadInput("--video and --record keep one match, so they go with one --map")

    out_of_sync = False
    with scores.outputs(video, record, watch) as viewer:
        entrants = (Entrant(DEFAULT_NAME, own, viewer, own_colour), *others)
        for setup in games:
            result = scores.referee_and_print(Match(setup, entrants, timeout), as_json)
            ours, *rivals = result.players
            if ours.report and ours.report.tics and not as_json:
                scores.print_ledger(ours.report)
            for rival in rivals:
                if rival.forfeit:
                    log.warning("%s forfeits: %s", rival.name, rival.forfeit)
            if rivals and not ours.report and not ours.forfeit:
                raise EngineLost("no rival joined, so the match was not played")
            if ours.forfeit:
                raise EngineLost(f"{ours.name} forfeits: {ours.forfeit}")
            out_of_sync |= bool(ours.report and ours.report.out_of_sync)
    if out_of_sync:
        raise OutOfSync("the match was played out of sync: see the warning above")
