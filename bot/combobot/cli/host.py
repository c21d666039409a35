"""`bot host`."""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

from combobot.arena.match.host import Host, claim_port
from combobot.arena.match.overview import Overview, check_length
from combobot.cli import scores
from combobot.cli.setups import GameFlags
from combobot.engine.names import DEFAULT_PORT
from combobot.support import options, terminal
from combobot.support.errors import BadInput
from combobot.support.files import creating

log = logging.getLogger(__name__)

DEFAULT_GAME = GameFlags()


@options.with_option_group
def host(
    players: Annotated[int, Option(min=0, help="How many will join.", metavar="N")] = 1,
    bots: options.Bots = None,
    game: GameFlags = DEFAULT_GAME,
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
    episodes = game.rotation(bots, players)
    first, names = episodes[0], [setup.map for setup in episodes]
    if overview:
        if len(episodes) > 1:
            raise BadInput("--overview keeps one match, so it goes with one --map")
        check_length(game.minutes)
    from_above = Overview(first) if overview else None
    with (
        creating(overview) if overview else nullcontext() as page_file,
        Host(first, players, claim_port(port), timeout, names[1:], from_above) as hosted,
    ):
        log.info("hosting %s of %s on port %d", ", ".join(names), first.files.wad.name, port)
        for number, setup in enumerate(episodes):
            try:
                with terminal.status_line() as show:
                    while len(hosted.final_boards) <= number:
                        hosted.poll(0.2)
                        show(scores.live_text(hosted.board))
            finally:
                finished = number < len(hosted.final_boards)
                board = hosted.final_boards[number] if finished else hosted.board
                heading = {"map": setup.map, "minutes": game.minutes, "finished": finished}
                scores.print_board(heading, board, as_json, in_teams=game.teams > 0)
                if page_file and from_above and from_above.scores:
                    page = from_above.page(f"{setup.map} of {setup.files.wad.name}")
                    page_file.write(page.encode())
        hosted.wait_for_guests_to_leave()
