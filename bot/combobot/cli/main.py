"""The `bot` command. Commands import what they need when they run, so that help is quick."""

import atexit
import gc
import io
import signal
import sys
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated

import typer

from combobot import __version__
from combobot.cli import bench, doctor, evaluate, host, join, league, match, package, play, replay
from combobot.support import debug_log, terminal
from combobot.support.errors import BadInput, CombobotError, Stopped

# At Python's default of 700, collecting garbage takes a third of the time that torch's import does.
OBJECTS_PER_COLLECTION = 20_000
_STOPPING = (signal.SIGINT, signal.SIGTERM)

_COMMANDS: dict[str, Callable[..., None]] = {
    "join": join.join,
    "host": host.host,
    "match": match.match,
    "play": play.play,
    "replay": replay.replay,
    "eval": evaluate.evaluate,
    "league": league.league,
    "bench": bench.bench,
    "doctor": doctor.doctor,
    "package": package.package,
}


def _show_version(asked: bool) -> None:
    if asked:
        terminal.print_text(f"combobot {__version__}")
        raise typer.Exit


def _common_options(
    log_file: Annotated[
        Path | None,
        typer.Option(
            "--debug-log", help="Append each change in what the bot does to this file.", metavar="F"
        ),
    ] = None,
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    if log_file is not None:
        debug_log.request(log_file)


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="A ViZDoom deathmatch bot that plays from pixels.",
        callback=_common_options,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, command in _COMMANDS.items():
        app.command(name)(command)
    for entry in entry_points(group="combobot.commands"):
        app.add_typer(entry.load())
    return app


def main() -> None:
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # This spares the collections on the way out.
    for number in _STOPPING:
        signal.signal(number, _stop)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Some names do not fit its encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    terminal.start_logging()
    try:
        sys.exit(build_app()(sys.argv[1:] or ["--help"], "bot", standalone_mode=False))
    except Stopped as stop:
        sys.exit(stop.exit_status)
    except typer.TyperException as error:
        _fail(BadInput(error.format_message()))
    except CombobotError as error:
        _fail(error)
    except OSError as error:
        _fail(CombobotError(str(error)))


def _stop(number: int, _: object) -> None:
    for each in _STOPPING:
        signal.signal(each, lambda *_: None)  # A second signal must not interrupt the clean-up.
    raise Stopped(number)


def _fail(error: CombobotError) -> None:
    terminal.errors.print(f"error: {terminal.one_line(str(error))}")
    sys.exit(error.exit_status)
