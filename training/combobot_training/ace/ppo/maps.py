"""The terrains of a training run: the given maps, stretched copies, generated maps and cutouts."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from combobot.support.errors import BadInput
from combobot_training.ace.ppo.settings import PpoSettings
from combobot_training.ace.sandbox.maps.cutouts import cut_out
from combobot_training.ace.sandbox.maps.generator import generate
from combobot_training.ace.sandbox.maps.terrain import Terrain, read_map
from combobot_training.common.maps import TrainingMap, default_wads

log = logging.getLogger(__name__)

STRETCH = (0.9, 1.7)
LARGE_UNITS = 3600  # A map that is longer than this gets no stretched copies.
CAMPAIGN_LIMIT_UNITS = 5200  # On a longer level of Freedoom's, the players would hardly meet.
CAMPAIGNS = ("freedoom1", "freedoom2")
TRIES_PER_CUTOUT = 100


def default_ace_wads() -> list[Path]:
    """vizdoom's multi_deathmatch.wad is left out, since a script sets its rules."""
    return [wad for wad in default_wads(deathmatch_only=False) if wad.stem != "multi_deathmatch"]


def build_terrains(maps: Sequence[TrainingMap], settings: PpoSettings) -> list[Terrain]:
    rng, terrains, faults = np.random.default_rng(settings.seed), list[Terrain](), []
    too_large = list[Terrain]()  # These are played only as cutouts.
    for one in maps:
        try:
            blueprint, terrain = read_map(one.files.maps[one.name], one.name)
        except BadInput as error:
            faults.append(error)
            continue
        units = np.ptp(blueprint.lines.start, axis=0).max()
        vast = one.source in CAMPAIGNS and units > CAMPAIGN_LIMIT_UNITS
        if vast and settings.generated_maps and one.key not in settings.favoured_maps:
            too_large.append(terrain)
            continue
        weight = 1 + settings.favoured_copies * (one.key in settings.favoured_maps)
        terrains.append(replace(terrain, weight=weight))
        small = units <= LARGE_UNITS and one.source not in CAMPAIGNS
        for copy in range(settings.stretched_copies * small):
            x, y = rng.uniform(*STRETCH, 2)
            with suppress(BadInput):  # The copy is over a limit that the map itself is within.
                terrains.append(Terrain.build(blueprint.stretched(x if copy % 2 else -x, y)))
    if not terrains:
        raise faults[0]
    for fault in faults:
        log.warning("%s, so it is skipped", fault)
    terrains += [Terrain.build(generate(rng)) for _ in range(settings.generated_maps)]
    return terrains + _cutouts(terrains, too_large, settings, rng)


def _cutouts(
    whole: list[Terrain], too_large: list[Terrain], settings: PpoSettings, rng: np.random.Generator
) -> list[Terrain]:
    """The cutouts together weigh as much as the whole maps."""
    sources, tries = whole + too_large, TRIES_PER_CUTOUT * settings.cutouts
    tried = (cut_out(sources[index], rng) for index in rng.integers(len(sources), size=tries))
    cutouts = list(islice(filter(None, tried), settings.cutouts))
    total = sum(terrain.weight for terrain in whole)
    return [replace(cutout, weight=total / len(cutouts)) for cutout in cutouts]
