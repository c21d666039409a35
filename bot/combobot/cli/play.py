"""`bot play`."""

import logging
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from combobot.cli import scores
from combobot.cli.setups import GameFlags
from combobot.engine.names import (
    DEFAULT_NAME,
    Address,
    Identity,
    checked_name,
    colour_number,
    team_number,
)
from combobot.engine.window import DEFAULT_SIZE, Window
from combobot.support import options, terminal
from combobot.support.errors import BadInput, EngineLost
from combobot.support.extras import require_display

if TYPE_CHECKING:
    from combobot.arena.match.person import Visit

log = logging.getLogger(__name__)

DEFAULT_GAME = GameFlags(respawn_delay=1)
_KEYS = "move with W, A, S and D, fire with the mouse, jump with Space, open with E, score on Tab"
# These set up a match of our own, so they do not go with --host.
_HOSTING = {
    *("copies", "skill", "bots", "maps", "minutes", "respawn_delay", "frag_limit", "bots_file"),
    *("teams", "game_args", "profile", "models", "device"),
}
_JOINING = {"team", "timeout"}


@options.with_option_group
def play(
    context: Context,
    host: Annotated[
        str | None, Option(help="Join this game, in place of starting one.", metavar="H[:PORT]")
    ] = None,
    team: Annotated[str | None, Option(help="Yours, with --host: 0 to 3.", metavar="N")] = None,
    timeout: Annotated[
        int, Option(min=1, max=10**6, help="Seconds to wait for that game.", metavar="S")
    ] = 300,
    size: Annotated[str, Option(help="The window's.", metavar="WxH")] = DEFAULT_SIZE,
    mouse_speed: Annotated[float, Option(help="2 turns twice as fast.", metavar="X")] = 1.0,
    sound: Annotated[bool, Option(help="Play sound, where there is a device for it.")] = True,
    copies: Annotated[int, Option(min=1, help="Of the bot, to fight.", metavar="N")] = 1,
    skill: options.SkillName = "medium",
    bots: Annotated[
        int | None,
        Option(
            min=0, help="Built-in bots beside them. Default: none, or the bots file's.", metavar="N"
        ),
    ] = None,
    name: Annotated[str, Option(help="Yours, on the scoreboard.", metavar="N")] = "you",
    game: GameFlags = DEFAULT_GAME,
    colour: options.Colour = None,
    profile: options.ProfileName = None,
    models: options.Models = None,
    device: options.DeviceName = "auto",
    as_json: options.Json = False,
) -> None:
    """Fight the bot yourself in a window, or join someone's game."""
    from combobot.agent.spec import AgentSpec
    from combobot.arena.match.entrants import Entrant
    from combobot.arena.match.person import Visit
    from combobot.arena.match.referee import Match

    _check_flags(context, joining=host is not None)
    window = Window.checked(size, mouse_speed, sound)
    own_colour = None if colour is None else colour_number(colour)
    if host is not None:
        files, own_team = game.files(), None if team is None else team_number(team)
        address, identity = Address.parse(host), Identity(checked_name(name), own_colour, own_team)
        require_display("`bot play`")
        _visit(Visit(window, files, address, identity, timeout), address, timeout, as_json)
        return

    games = game.rotation(bots if game.bots_file else bots or 0, 1 + copies)
    player = AgentSpec.checked(profile, models, device, skill)
    names = [f"{DEFAULT_NAME}{number + 1 if copies > 1 else ''}" for number in range(copies)]
    person = Entrant(checked_name(name), window, colour=own_colour)
    entrants = (person, *(Entrant(one, player) for one in names))
    require_display("`bot play`")
    log.info(_KEYS)
    for setup in games:
        result = scores.referee_and_print(Match(setup, entrants), as_json)
        for lost in result.players:
            if lost.forfeit:
                raise EngineLost(f"{lost.name} forfeits: {lost.forfeit}")
        if result.abandoned:
            break


def _check_flags(context: Context, joining: bool) -> None:
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if source is None or source.name != "COMMANDLINE":
            continue
        if joining and option.name in _HOSTING:
            raise BadInput(f"{option.opts[0]} does not go with --host: the host sets up the game")
        if not joining and option.name in _JOINING:
            raise BadInput(f"{option.opts[0]} goes with --host")


def _visit(visit: "Visit", address: Address, timeout_s: int, as_json: bool) -> None:
    with visit:
        log.info("waiting up to %d s for a match at %s", timeout_s, address)
        log.info(_KEYS)
        try:
            with terminal.status_line() as show:
                while not visit.finished:
                    visit.poll(0.2)
                    show(scores.live_text(visit.board))
        finally:
            scores.print_board({"finished": visit.board.final}, visit.board, as_json)
