"""`bot match`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from combobot.cli import options, scores, terminal
from combobot.cli.signals import Stopped
from combobot.engine.names import DEFAULT_NAME
from combobot.world.errors import EngineLost, OutOfSync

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
    models: options.Models = None,
    device: options.DeviceName = options.Device.AUTO,
    timeout: Annotated[
        int, Option(min=1, max=10**6, help="Seconds that a rival has to join.", metavar="S")
    ] = 60,
    as_json: options.Json = False,
) -> None:
    """Host a match on this machine and play in it."""
    from combobot.arena.command import Command
    from combobot.arena.host import check_players, default_bots
    from combobot.arena.match import Match, Referee
    from combobot.arena.seats import Entrant
    from combobot.engine.organiser import Organiser
    from combobot.engine.setup import Rules, Setup
    from combobot.policy.player import Player

    files = Organiser.read().files(wad, iwad)
    entrants = (
        Entrant(DEFAULT_NAME, Player.checked(profile, models, device.value)),
        *(Entrant(None, Command.checked(Command.split(text), Path.cwd())) for text in player or ()),
    )
    bot_count = default_bots(len(entrants)) if bots is None else bots
    check_players(len(entrants) + bot_count)
    setup = Setup(files, files.require_map(map_name), Rules(minutes), bot_count)

    def print_result(finished: bool) -> None:
        scores.print_scoreboard({**referee.result().model_dump(), "finished": finished}, as_json)

    try:
        with terminal.status_line() as show:
            referee = Referee(
                Match(setup, entrants, timeout), lambda board: show(scores.live_text(board))
            )
            referee.play()
    except (Stopped, EngineLost):
        print_result(finished=False)
        raise
    print_result(finished=True)
    ours, *rivals = referee.result().players
    for rival in rivals:
        if rival.forfeit:
            log.warning("%s forfeits: %s", rival.name, rival.forfeit)
    if ours.forfeit:
        raise EngineLost(f"{ours.name} forfeits: {ours.forfeit}")
    if ours.report and ours.report.out_of_sync:
        raise OutOfSync("the match was played out of sync: a rival has another WAD")
