"""`bot play`."""

import logging
from typing import Annotated

from typer import Option

from combobot.cli import scores
from combobot.engine.names import DEFAULT_NAME
from combobot.support import options
from combobot.support.errors import EngineLost

log = logging.getLogger(__name__)


def play(
    copies: Annotated[int, Option(min=1, help="Of the bot, to fight.", metavar="N")] = 1,
    skill: options.SkillName = options.Skill.MEDIUM,
    bots: Annotated[int, Option(min=0, help="Built-in bots beside them.", metavar="N")] = 0,
    name: Annotated[str, Option(help="Yours, on the scoreboard.", metavar="N")] = "you",
    wad: options.WadFile = None,
    iwad: options.IwadFile = None,
    map_name: options.MapName = None,
    minutes: options.Minutes = 10.0,
    profile: options.ProfileName = None,
    models: options.Models = None,
    device: options.DeviceName = options.Device.AUTO,
    as_json: options.Json = False,
) -> None:
    """Fight the bot yourself, in a window."""
    from combobot.agent.spec import AgentSpec
    from combobot.arena.match.entrants import Entrant, Person
    from combobot.arena.match.host import check_players
    from combobot.arena.match.referee import Match
    from combobot.engine.files.organiser import Organiser
    from combobot.engine.names import checked_name
    from combobot.engine.setup import Rules, Setup
    from combobot.view.display import require_display

    check_players(1 + copies + bots)
    files, player = (
        Organiser.read().files(wad, iwad),
        AgentSpec.checked(profile, models, device, skill),
    )
    setup = Setup(files, files.require_map(map_name), Rules(minutes, respawn_delay_s=1), bots)
    names = [f"{DEFAULT_NAME}{number + 1 if copies > 1 else ''}" for number in range(copies)]
    entrants = (Entrant(checked_name(name), Person()), *(Entrant(one, player) for one in names))
    require_display("`bot play`")
    log.info("move with W, A, S and D, aim and fire with the mouse, open doors with E")
    for lost in scores.referee_and_print(Match(setup, entrants), as_json).players:
        if lost.forfeit:
            raise EngineLost(f"{lost.name} forfeits: {lost.forfeit}")
