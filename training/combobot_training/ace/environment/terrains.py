"""The maps of `Sandbox-v0`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from combobot.engine.files import assets
from combobot_training.ace.sandbox.maps.generator import generate
from combobot_training.ace.sandbox.maps.terrain import Terrain, read_map
from combobot_training.common.maps import training_maps

GENERATED_MAPS = 14


def bundled_terrains() -> list[Terrain]:
    """They are the same in every installation, and none is an evaluation suite's unseen map."""
    rng = np.random.default_rng(0)
    return read_terrains(None, ()) + [Terrain.build(generate(rng)) for _ in range(GENERATED_MAPS)]


def read_terrains(
    wad: Path | None, names: Sequence[str], more: Sequence[Path] = ()
) -> list[Terrain]:
    """Without a WAD, take vizdoom's cig.wad. Without names, take all its maps."""
    path = wad or assets.scenario("cig.wad")
    with tempfile.TemporaryDirectory() as scratch:
        maps = training_maps([path], names, None, Path(scratch), more, holding_out=False)
        return [read_map(one.files.maps[one.name], one.name)[1] for one in maps]
