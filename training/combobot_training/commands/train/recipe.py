"""`bot train recipe`: runs a recipe's stages in order, in one folder, and notes which are done."""

import io
import json
import logging
import shlex
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Argument, Context, Option, TyperException

from combobot.support import formats, options, terminal
from combobot.support.errors import BadInput
from combobot.support.extras import require_extra
from combobot.support.files import make_folder
from combobot_training.commands.shared import RUNS, Maps, Threads

log = logging.getLogger(__name__)

JOURNAL = Path("recipe-journal.json")


def recipe(
    context: Context,
    name: Annotated[
        Path,
        Argument(help="A shipped recipe, such as ace, or a TOML file.", metavar="NAME_OR_FILE"),
    ],
    out: Annotated[
        Path | None, Option(help="Where the stages work. Default: runs/NAME.", metavar="DIR")
    ] = None,
    budget: Annotated[
        float, Option(help="Scales each stage's frames, steps, games or minutes.", metavar="X")
    ] = 1.0,
    wad: Annotated[
        list[Path] | None, Option(help="In place of the recipe's maps; repeatable.", metavar="F")
    ] = None,
    map_names: Maps = None,
    device: options.DeviceName = "auto",
    threads: Threads = None,
    as_json: options.Json = False,
) -> None:
    """Run a recipe's stages in order. The shipped ones make each network from random weights."""
    require_extra("train")
    from combobot_training.commands.train.stages import find_recipe, read_stages

    if not 0 < budget <= 1000:
        raise BadInput("--budget must be above 0, and at most 1000")
    path, bot = find_recipe(name), context.find_root().command
    out = out or RUNS / path.stem
    maps: dict[str, Any] = {"wad": [one.absolute() for one in wad], "map": []} if wad else {}
    maps |= {"map": map_names} if map_names else {}
    machine: dict[str, Any] = {"device": device, "threads": threads or []}
    steps = []
    for number, (run, flags) in enumerate(read_stages(path, budget), start=1):
        try:
            steps.append(checked_step(bot, run, flags, maps, machine))
        except TyperException as error:
            raise BadInput(f"{path}: stages[{number}]: {error.format_message()}") from None
    done = run_in_order(bot, steps, out)
    if as_json:
        terminal.print_json({"out": str(out), "made": str(out / _made(done[-1])), "stages": done})
    else:
        terminal.print_text(str(out / _made(done[-1])))


class _Step(NamedTuple):
    words: list[str]
    machine_flags: list[str]  # These may differ when a recipe resumes.
    inputs: list[str]


def checked_step(
    bot: Any, run: str, flags: dict[str, Any], maps: dict[str, Any], machine: dict[str, Any]
) -> _Step:
    """Add those of the recipe's own flags that the stage's command takes, and parse them all."""
    from combobot_training.commands.train.stages import command_line, input_hashes

    command = bot
    for word in run.split():
        if word == "recipe" or word not in command.commands:
            raise TyperException(f"a stage cannot run {run!r}")
        command = command.commands[word]
    taken = {flag.lstrip("-") for one in command.params for flag in one.opts}
    flags = flags | {key: value for key, value in maps.items() if key in taken}
    command.make_context(run, command_line(flags), help_option_names=[])
    here = command_line({key: value for key, value in machine.items() if key in taken - {*flags}})
    return _Step([*run.split(), *command_line(flags)], here, input_hashes(flags))


def run_in_order(bot: Any, steps: list[_Step], out: Path) -> list[dict[str, Any]]:
    """From the first stage that is new or changed, all run. Each command resumes by itself."""
    from combobot.support.locks import lock_until_exit

    lock_until_exit(make_folder(out) / ".recipe.lock", "recipe")
    done = _read_journal(out / JOURNAL)
    with chdir(out):
        for index, step in enumerate(steps):
            about = {"command": shlex.join(["bot", *step.words]), "inputs": step.inputs}
            same = index < len(done) and about.items() <= done[index].items()
            if same and _made(done[index]).exists():
                continue
            log.info("stage %d of %d: %s", index + 1, len(steps), about["command"])
            done[index:] = [about | {"result": result_of(bot, [*step.words, *step.machine_flags])}]
            formats.JOURNAL.write(JOURNAL, {"stages": done}, indent=1)
    return done[: len(steps)]


def result_of(bot: Any, words: list[str]) -> Any:
    """Run a command in this process, and return its JSON."""
    with redirect_stdout(io.StringIO()) as printed:
        bot.main([*words, "--json"], "bot", standalone_mode=False)
    return json.loads(printed.getvalue())


def _made(stage: dict[str, Any]) -> Path:
    return Path(stage["result"].get("checkpoint") or stage["result"]["out"])


def _read_journal(path: Path) -> list[dict[str, Any]]:
    if not path.exists():
        return []
    complaint = "is damaged: remove it, and each stage resumes"
    with formats.JOURNAL.reading(path.read_bytes(), path, complaint) as found:
        return [one for one in found["stages"] if _made(one)]
