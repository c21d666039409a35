"""Starting an engine. A failed `init()` may segfault, so use this in an `EngineProcess`."""

import os
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import vizdoom

from combobot.engine import witness_script
from combobot.engine.names import Address, Identity
from combobot.engine.network import LAUNCHER, Network
from combobot.engine.process import child, cleanup
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.setup import GameFiles, Setup

INSTANCE_ID_LENGTH = 10
CONSOLE_FILE = Path("console.log")
IDENTITY_FILE = Path("identity.cfg")


def new_game(files: GameFiles) -> vizdoom.DoomGame:
    """Make a game without a window."""
    game = vizdoom.DoomGame()
    links = files.linked_here()
    game.set_doom_game_path(str(links.iwad))
    game.set_doom_scenario_path(str(links.wad))
    if links.more:
        game.add_game_args(links.engine_args())
    game.set_window_visible(False)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    return game


def new_hosted_game(setup: Setup, slots: int, own_args: str = "") -> vizdoom.DoomGame:
    """`own_args` are the host's, and the rules' own engine arguments outrank them."""
    game = new_game(setup.files)
    game.set_doom_map(setup.map)
    game.add_game_args(f"-host {slots} +logfile {CONSOLE_FILE} {own_args}")
    game.add_game_args(witness_script.write_here())
    game.add_game_args(setup.rules.engine_args())
    if setup.seed is not None:
        game.set_seed(setup.seed % 2**31)
    if not isinstance(setup.bots, int):
        Path("roster.cfg").write_text("".join(bot.config() for bot in setup.bots))
        game.add_game_args("+viz_bots_path roster.cfg")
    return game


def enter_network(game: vizdoom.DoomGame, network: Network | None) -> None:
    """Have the engine start in this network. With None it stays in the machine's."""
    if network is not None:
        os.environ |= network.launch_environment(str(Path(vizdoom.__file__).with_name("vizdoom")))
        game.set_vizdoom_path(LAUNCHER)


def add_bots(game: vizdoom.DoomGame, count: int) -> None:
    for _ in range(count):
        game.send_game_command("addbot")


def patience(timeout_s: float) -> str:
    """Set the engine's own time-out later than the watchdog's, because it can segfault."""
    return f"+viz_connect_timeout {int(timeout_s) + 60}"


def join(game: vizdoom.DoomGame, address: Address, identity: Identity, timeout_s: float) -> None:
    """Have the engine join this host under a name, a colour and a team.

    A busy host can take one guest's for another's in the lobby. So a start-up script states them
    again after the lobby, and they reach every player with our first move. The engine puts `test`
    off until then, whereas it would set a variable at once.
    """
    IDENTITY_FILE.write_text(f'test 1 "{identity.console_commands()}"\n')
    enter_network(game, address.network)
    game.add_game_args(f"-join {address} {identity.engine_args()} +exec {IDENTITY_FILE}")
    game.add_game_args(f"{patience(timeout_s)} +logfile {CONSOLE_FILE}")


def read_scores(
    game: vizdoom.DoomGame, board: Scoreboard, first_slot: int, retaken: Collection[int] = ()
) -> Scoreboard:
    state = game.get_server_state()
    slots = state.players_names, state.players_frags, state.players_in_game
    return board.updated(state.tic, *slots, first_slot, retaken)


@contextmanager
def running(game: vizdoom.DoomGame) -> Iterator[None]:
    """Run the engine for the length of the block, such that the parent can clean up after it."""
    scratch, started = Path.cwd(), threading.Event()

    def stop_engine() -> None:
        if started.is_set():
            cleanup.stop_engine(instance_id)
        elif early_id := _instance_id(game):
            cleanup.stop_engine_from_outside(early_id, scratch)

    cleanup.require_shared_memory()
    child.on_leaving(stop_engine)
    threading.Thread(target=_announce, args=(game,), daemon=True).start()
    try:
        game.init()
        instance_id = game.get_instance_id()
        started.set()
        yield
    except vizdoom.ViZDoomErrorException as error:
        raise child.EngineRefused(" ".join(str(error).split())) from None
    except (
        vizdoom.ViZDoomUnexpectedExitException,
        vizdoom.ViZDoomIsNotRunningException,
        vizdoom.MessageQueueException,
    ) as error:
        raise child.EngineStopped(" ".join(str(error).split())) from None


def _instance_id(game: vizdoom.DoomGame) -> str | None:
    with suppress(vizdoom.ViZDoomIsNotRunningException):
        if len(instance_id := game.get_instance_id()) >= INSTANCE_ID_LENGTH:
            return instance_id
    return None


def _announce(game: vizdoom.DoomGame) -> None:
    """Report the engine's id as soon as `init()` has chosen it: the call may never return."""
    while (instance_id := _instance_id(game)) is None:
        time.sleep(0.002)
    child.report(child.EngineStarted(instance_id))
    # Holding on to the game keeps its destructor from calling `close()`, which can hang.
    threading.Event().wait()
