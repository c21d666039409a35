"""The versions of the stored formats, and the one check of them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from combobot.support.errors import BadInput
from combobot.support.files import write_atomically


@dataclass(frozen=True)
class Format:
    """A release writes its own version, reads all earlier ones, and refuses a later one."""

    version: int

    def check(self, found: object, path: Path) -> None:
        if found not in range(1, self.version + 1):
            raise BadInput(f"{path} has format {found}, and this release reads {self.version}")

    def write(self, path: Path, content: Mapping[str, object], indent: int | None = None) -> None:
        text = json.dumps({"format": self.version, **content}, indent=indent)
        write_atomically(path, text.encode())

    @contextmanager
    def reading(self, text: str | bytes, path: Path, complaint: str) -> Iterator[dict[str, Any]]:
        """Yield the JSON object. Anything amiss in it, also within the block, is the complaint."""
        try:
            found = json.loads(text)
            self.check(found["format"], path)
            yield found
        except BadInput:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise BadInput(f"{path} {complaint}") from None


JSON_OUTPUT = Format(1)
MODEL = Format(1)
CHECKPOINT = Format(1)
SHARD = Format(2)
RECORDING = Format(2)
JOURNAL = Format(1)
LEAGUE_RESULTS = Format(1)
