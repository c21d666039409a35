"""`bot host`."""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from combobot.cli import scores
from combobot.engine.names import DEFAULT_PORT
from combobot.support import options, terminal
from combobot.support.errors import BadInput
from combobot.support.files import creating

if TYPE_CHECKING:
    from combobot.arena.match.overview import Overview
    from combobot.engine.scoreboard import Scoreboard
    from combobot.engine.setup import Setup

log = logging.getLogger(__name__)


def host(
    players: Annotated[int, Option(min=0, help="How many will join.", metavar="N")] = 1,
    bots: options.Bots = None,
    wad: options.WadOption = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    maps: options.MapRotation = None,
    minutes: options.Minutes = 10.0,
    respawn_delay: options.RespawnDelay = 10,
    frag_limit: options.FragLimit = 0,
    bots_file: options.BotsFile = None,
    teams: options.Teams = 0,
    game_args: options.GameArgs = None,
    port: Annotated[
        int, Option(min=1, max=65535, help="UDP, on every interface.", metavar="P")
    ] = DEFAULT_PORT,
    timeout: Annotated[
        int, Option(min=1, max=10**6, help="Seconds to wait for the players.", metavar="S")
    ] = 300,
    overview: Annotated[
        Path | None, Option(help="Save a web page that plays the match from above.", metavar="F")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Host a deathmatch, as a spectator."""
    from combobot.arena.match.host import Host, claim_port
    from combobot.cli import setups
    from combobot.engine.files.organiser import Organiser

    files = Organiser.read().files(options.last_wad(wad), iwad, more)
    rules = setups.rules_of(minutes, respawn_delay, frag_limit, teams, game_args)
    episodes = setups.rotation(files, maps, rules, setups.bots_of(bots, bots_file, players, teams))
    names = [setup.map for setup in episodes]
    from_above = None if overview is None else _new_overview(episodes)
    with (
        creating(overview) if overview else nullcontext() as page_file,
        Host(episodes[0], players, claim_port(port), timeout, names[1:], from_above) as game,
    ):
        log.info("hosting %s of %s on port %d", ", ".join(names), files.wad.name, port)
        for number, setup in enumerate(episodes):
            try:
                with terminal.status_line() as show:
                    while len(game.final_boards) <= number:
                        game.poll(0.2)
                        show(scores.live_text(game.board))
            finally:
                ended = game.final_boards[number : number + 1]
                _print(setup, ended[0] if ended else game.board, bool(ended), as_json)
                if page_file and from_above and from_above.scores:
                    page = from_above.page(f"{setup.map} of {files.wad.name}")
                    page_file.write(page.encode())
        game.wait_for_guests_to_leave()


def _new_overview(episodes: "list[Setup]") -> "Overview":
    from combobot.arena.match.overview import Overview, check_length

    if len(episodes) > 1:
        raise BadInput("--overview keeps one match, so it goes with one --map")
    check_length(episodes[0].rules.minutes)
    return Overview(episodes[0])


def _print(setup: "Setup", board: "Scoreboard", finished: bool, as_json: bool) -> None:
    keys = ("name", "frags", "deaths", *(["team_kills"] if setup.rules.teams else []))
    players = [{key: getattr(score, key) for key in keys} for score in board.scores]
    result = {"map": setup.map, "minutes": setup.rules.minutes, "finished": finished}
    scores.print_scoreboard({**result, "players": players}, as_json)
