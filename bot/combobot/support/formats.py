"""The versions of the stored formats, and the one check of them."""

from dataclasses import dataclass
from pathlib import Path

from combobot.support.errors import BadInput


@dataclass(frozen=True)
class Format:
    """A release writes its own version, reads all earlier ones, and refuses a later one."""

    version: int

    def check(self, found: object, path: Path) -> None:
        if found not in range(1, self.version + 1):
            raise BadInput(f"{path} has format {found}, and this release reads {self.version}")


JSON_OUTPUT = Format(1)
MODEL = Format(1)
CHECKPOINT = Format(1)
SHARD = Format(2)
RECORDING = Format(2)
JOURNAL = Format(1)
LEAGUE_RESULTS = Format(1)
