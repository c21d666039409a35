"""`bot match`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from combobot.cli import scores, showing
from combobot.engine.names import DEFAULT_NAME
from combobot.support import options
from combobot.support.errors import EngineLost, OutOfSync

log = logging.getLogger(__name__)


def match(
    player: Annotated[
        list[str] | None,
        Option(
            help="A rival's command, with {host} and {wad} filled in. Repeatable.", metavar="CMD"
        ),
    ] = None,
    bots: options.Bots = None,
    wad: options.WadFile = None,
    iwad: options.IwadFile = None,
    map_name: options.MapName = None,
    minutes: options.Minutes = 1.0,
    profile: options.ProfileName = None,
    skill: options.SkillName = options.Skill.FULL,
    models: options.Models = None,
    device: options.DeviceName = options.Device.AUTO,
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
    from combobot.arena.match.host import check_players, default_bots
    from combobot.arena.match.referee import Match
    from combobot.engine.files.organiser import Organiser
    from combobot.engine.setup import Rules, Setup

    files = Organiser.read().files(wad, iwad)
    own = AgentSpec.checked(profile, models, device.value, skill)
    others = [Entrant(None, Command.checked(Command.split(c), Path.cwd())) for c in player or ()]
    bot_count = default_bots(1 + len(others)) if bots is None else bots
    check_players(1 + len(others) + bot_count)
    setup = Setup(files, files.require_map(map_name), Rules(minutes), bot_count)

    with showing.audience(video, record, watch) as audience:
        entrants = (Entrant(DEFAULT_NAME, own, audience), *others)
        ours, *rivals = scores.referee_and_print(Match(setup, entrants, timeout), as_json).players
    for rival in rivals:
        if rival.forfeit:
            log.warning("%s forfeits: %s", rival.name, rival.forfeit)
    if ours.forfeit:
        raise EngineLost(f"{ours.name} forfeits: {ours.forfeit}")
    if ours.report and ours.report.out_of_sync:
        raise OutOfSync("the match was played out of sync: a rival has another WAD")
