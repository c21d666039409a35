"""Someone else's entrant: a command, run without a shell under a child that cleans up after it."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from combobot.engine.files import organiser
from combobot.engine.names import Address
from combobot.engine.process import child, cleanup
from combobot.engine.process.parent import last_words
from combobot.engine.setup import GameFiles
from combobot.support.errors import BadInput

STOP_LIMIT_S = 3.0
LOOK_EVERY_S = 1.0
_PLACEHOLDER = re.compile(r"\{(host|wad|iwad|name|config)\}")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    folder: Path  # relative paths in it start here

    @staticmethod
    def split(command: str | list[str]) -> list[str]:
        """Into words, with a shell's quoting and nothing else of a shell's."""
        try:
            return shlex.split(command) if isinstance(command, str) else command
        except ValueError as error:
            raise BadInput(f"cannot read the command {command!r}: {str(error).lower()}") from None

    @classmethod
    def checked(cls, words: list[str], folder: Path) -> "Command":
        if not words or any("\0" in word for word in words):
            raise BadInput("the command is empty, or holds a NUL character")
        if not shutil.which(folder / words[0] if "/" in words[0] else words[0]):
            raise BadInput(f"there is no program {words[0]!r} to run")
        return cls(tuple(words), folder.absolute())


def run_command(
    command: Command, address: Address, files: GameFiles, name: str, environment: dict[str, str]
) -> str:
    """Run it to its end, and say how it ended. This is an `EngineProcess`'s target."""
    config = organiser.write_here(address, files)
    values = {"host": address, "wad": files.wad, "iwad": files.iwad, "name": name, "config": config}
    words = [_PLACEHOLDER.sub(lambda m: str(values[m[1]]), word) for word in command.words]
    folder = command.folder
    if not any("{host}" in word or "{config}" in word for word in command.words):
        # Like a competition entry, it can only learn the address from ./_vizdoom.cfg.
        folder = Path.cwd()
        words = [_absolute(word, command.folder) for word in words]
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                words,
                cwd=folder,
                env=environment | {"CROWDAI_AGENT_NAME": name},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            return f"could not be started: {error.strerror}"
        family = _Family(process.pid)
        child.on_leaving(family.stop)
        while (status := process.poll()) is None:
            family.look()
            with suppress(subprocess.TimeoutExpired):
                process.wait(LOOK_EVERY_S)
        ending = f"exited with status {status}" if status >= 0 else f"died of signal {-status}"
        return ending + (last_words(output) if status else "")


def _absolute(word: str, folder: Path) -> str:
    with suppress(OSError):
        if ("/" in word or "." in word) and (folder / word).exists():
            return str(folder / word)
    return word


class _Family:
    """All that a command has started, engines that outlive it included."""

    def __init__(self, leader: int) -> None:
        self._leader = leader
        self._instance_ids: set[str] = set()  # remembered, since a crashed engine leaves its files

    def look(self) -> set[psutil.Process]:
        members = set()
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if (os.getsid(process.pid) if os.name == "posix" else process.pid) == self._leader:
                    members |= {process, *process.children(recursive=True)}
        for process in members:
            self._instance_ids = self._instance_ids | cleanup.mapped_instance_ids(process.pid)
        return members

    def stop(self) -> None:
        members = self.look()
        for process in members:
            with suppress(psutil.Error):
                process.terminate()
                process.resume()
        cleanup.all_end(members, STOP_LIMIT_S)
        members |= self.look()
        for process in members:
            with suppress(psutil.Error):
                process.kill()
        cleanup.all_end(members, cleanup.GRACE_S)  # one that is starting may yet make its files
        for instance_id in self._instance_ids:
            cleanup.remove_shared_memory(instance_id)
