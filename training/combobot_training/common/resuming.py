"""Whether stored work was made in the way that is now asked for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from combobot.support.errors import BadInput

MAP_CONTENTS = "map_contents"


def require_same(path: Path, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Earlier releases did not record the maps' contents, so theirs are taken to be unchanged."""
    stored = {MAP_CONTENTS: wanted.get(MAP_CONTENTS), **stored}
    if differing := [key for key, value in wanted.items() if stored.get(key) != value]:
        what = ", ".join(differing).replace(MAP_CONTENTS, "the content of its maps")
        raise BadInput(
            f"{path} holds a run that differs in {what}: choose another --out, or remove that file"
        )
