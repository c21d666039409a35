"""Starting an engine. Only for an `EngineProcess`'s child: a failed `init()` segfaults Python."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import vizdoom

from combobot.engine import child
from combobot.engine.setup import GameFiles, Setup
from combobot.world.errors import EngineLost


def new_game(files: GameFiles) -> vizdoom.DoomGame:
    """A headless game. Users' paths never reach the engine: it sees links with fixed names."""
    game = vizdoom.DoomGame()
    game.set_doom_game_path(_link(files.iwad, "game.wad"))
    game.set_doom_scenario_path(_link(files.wad, "maps.wad"))
    game.set_window_visible(False)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    return game


def new_hosted_game(setup: Setup, slots: int) -> vizdoom.DoomGame:
    game = new_game(setup.files)
    game.set_doom_map(setup.map)
    game.add_game_args(f"-host {slots} {setup.rules.engine_args()}")
    if setup.seed is not None:
        game.set_seed(setup.seed % 2**31)
    if not isinstance(setup.bots, int):
        Path("roster.cfg").write_text("".join(bot.config() for bot in setup.bots))
        game.add_game_args("+viz_bots_path roster.cfg")
    return game


def add_bots(game: vizdoom.DoomGame, setup: Setup) -> None:
    for _ in range(setup.bot_count):
        game.send_game_command("addbot")


@contextmanager
def running(game: vizdoom.DoomGame) -> Iterator[None]:
    """Run the engine for the length of the block, such that the parent can clean up after it."""
    child.announce_engine(game.get_instance_id)
    try:
        game.init()
        yield
    except (
        vizdoom.ViZDoomUnexpectedExitException,
        vizdoom.ViZDoomErrorException,
        vizdoom.ViZDoomIsNotRunningException,
        vizdoom.SignalException,
    ) as error:
        raise EngineLost(f"the engine stopped: {' '.join(str(error).split())}") from None


def _link(target: Path, name: str) -> str:
    try:
        Path(name).symlink_to(target)
    except OSError:  # Windows reserves links for administrators
        shutil.copyfile(target, name)
    return name
