"""Someone else's entrant: a command, run without a shell under a child that cleans up after it."""

import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from combobot.engine.files import organiser
from combobot.engine.names import Address, Identity
from combobot.engine.process import child, cleanup
from combobot.engine.process.parent import ENGINE_ENVIRONMENT, OWN_PROCESS_GROUP
from combobot.engine.setup import GameFiles
from combobot.support.errors import BadInput

log = logging.getLogger(__name__)

STOP_LIMIT_S = 3.0
SCAN_EVERY_S = 1.0
CLEAN_EXIT = "exited with status 0"
NO_TEAM = 255  # This is the engine's own number for it.
PLACEHOLDERS = ("host", "wad", "iwad", "name", "config", "team")
FILES_PLACEHOLDER = "{files}"  # It stands alone, and becomes one word for each further file.
_PLACEHOLDER = re.compile(r"\{(" + "|".join(PLACEHOLDERS) + r")\}")
_LIKE_A_PLACEHOLDER = re.compile(r"(?<![${])\{[A-Za-z_][\w-]*\}")
# A Python entrant that is stopped would lose what it has buffered.
_DEFAULT_ENVIRONMENT = ENGINE_ENVIRONMENT | {"PYTHONUNBUFFERED": "1"}
_SCRIPT_SUFFIXES = (".py", ".sh", ".lua", ".jl", ".js", ".jar")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    folder: Path  # Relative paths in the command start here.

    @staticmethod
    def split(command: str | list[str], windows: bool = os.name == "nt") -> list[str]:
        """Split text into words, with a shell's quoting and nothing else of a shell's."""
        if not isinstance(command, str):
            return command
        lexer = shlex.shlex(command, posix=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        if windows:  # There, a backslash separates folders.
            lexer.escape = ""
        try:
            return list(lexer)
        except ValueError as error:
            raise BadInput(f"cannot read the command {command!r}: {str(error).lower()}") from None

    @classmethod
    def checked(cls, words: list[str], folder: Path) -> "Command":
        if not words or any("\0" in word for word in words):
            raise BadInput("the command is empty, or holds a NUL character")
        for word in words:
            _check_placeholders(word)
        program = words[0]
        if not shutil.which(program if Path(program).name == program else folder / program):
            raise BadInput(f"there is no program {program!r} to run")
        script = _script(words)
        if script is not None and not os.path.exists(folder / script):  # noqa: PTH110 (it never raises)
            raise BadInput(f"there is no program {script!r} in {folder}")
        return cls(tuple(words), folder.absolute())


def _check_placeholders(word: str) -> None:
    for found in _LIKE_A_PLACEHOLDER.findall(word):
        if not (_PLACEHOLDER.fullmatch(found) or word == FILES_PLACEHOLDER):
            known = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
            text = f"{found} is not a placeholder: use {known}, or {FILES_PLACEHOLDER} by itself"
            if word.split() == [word]:
                raise BadInput(text)
            log.warning("%s", text)  # A word with spaces may be a script with braces of its own.


def _script(words: list[str]) -> str | None:
    """Return the file that an interpreter is to run, as in `python -u rival.py`."""
    for word in words[1:]:
        if word in ("-c", "-m", "-e") or word.startswith("--"):
            break
        if not word.startswith("-"):
            return word if word.lower().endswith(_SCRIPT_SUFFIXES) and "{" not in word else None
    return None


def run_command(
    command: Command,
    address: Address,
    files: GameFiles,
    identity: Identity,
    environment: dict[str, str],
) -> str:
    """Run a command in an `EngineProcess`'s child, and return how it ended."""
    values = {
        **{"host": address, "wad": files.wad, "iwad": files.iwad, "name": identity.name},
        "config": organiser.write_here(address, files, identity),
        "team": NO_TEAM if identity.team is None else identity.team,
    }
    words: list[str] = []
    for word in command.words:
        if word == FILES_PLACEHOLDER:
            words += map(str, files.more)
        else:
            words.append(_PLACEHOLDER.sub(lambda found: str(values[found[1]]), word))
    if Path(words[0]).name != words[0]:  # Windows would not look for it in the new folder.
        words[0] = str(command.folder / words[0])
    folder = command.folder
    if not any("{host}" in word or "{config}" in word for word in command.words):
        # Like a competition entry, it can only learn the address from ./_vizdoom.cfg.
        folder = Path.cwd()
        words = [_absolute(word, command.folder) for word in words]
    with child.staying():
        try:
            # It inherits our own streams, which the parent keeps as this entrant's log.
            process = subprocess.Popen(
                words,
                cwd=folder,
                env=_DEFAULT_ENVIRONMENT | environment | {"CROWDAI_AGENT_NAME": identity.name},
                stdout=sys.stderr,
                stderr=sys.stderr,
                start_new_session=True,
                creationflags=OWN_PROCESS_GROUP,
            )
        except OSError as error:
            return f"could not be started: {error.strerror}"
        tree = _ProcessTree(process.pid)
        child.on_leaving(tree.stop)
    while (status := process.poll()) is None:
        tree.scan()
        with suppress(subprocess.TimeoutExpired):
            process.wait(SCAN_EVERY_S)
    return f"exited with status {status}" if status >= 0 else f"died of signal {-status}"


def _absolute(word: str, folder: Path) -> str:
    with suppress(OSError):
        if (Path(word).name != word or "." in word) and (folder / word).exists():
            return str(folder / word)
    return word


class _ProcessTree:
    """All the processes that a command has started, including engines that outlive it."""

    def __init__(self, leader: int) -> None:
        self._leader = leader
        self._instance_ids: set[str] = set()  # A crashed engine leaves its files, so keep its id.

    def scan(self) -> set[psutil.Process]:
        members = set()
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if (os.getsid(process.pid) if os.name == "posix" else process.pid) == self._leader:
                    members |= {process, *process.children(recursive=True)}
        for process in members:
            self._instance_ids = self._instance_ids | cleanup.instance_ids_of(process)
        return members

    def stop(self) -> None:
        members = self.scan()
        for process in members:
            with suppress(psutil.Error):
                process.terminate()
                process.resume()
        cleanup.all_end(members, STOP_LIMIT_S)
        members |= self.scan()
        for process in members:
            with suppress(psutil.Error):
                process.kill()
        cleanup.all_end(members, cleanup.GRACE_S)  # One that is starting may yet create its files.
        for instance_id in self._instance_ids:
            cleanup.remove_shared_memory(instance_id)
