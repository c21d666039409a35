"""Write a WAD that replaces Freedoom's walls and floors with OpenArena's, which no model has seen.

Debian's openarena-081-textures holds the pictures. Give the WAD to `bot assess` as `--file`.
"""

import argparse
import random
import re
import zipfile
from pathlib import Path

import cv2
import numpy as np

from combobot.engine.files import assets
from combobot.engine.files.wad import Wad, wad_bytes
from combobot_training.vision.data.remix import FENCES, flats, wall_textures

ARCHIVE = Path("/usr/share/games/openarena/baseoa/pak4-textures.pk3")
# The other folders hold skies, effects, normal maps and the editor's signs.
SURFACES = re.compile(r"textures/(acc|base|cosmo|e7|evil|gothic)\w*/\w+\.jpg")
SIZE_PX = 128, 128


def lumps(archive):
    pictures = sorted(filter(SURFACES.fullmatch, archive.namelist()))
    art, rng = Wad.open(assets.freedoom()), random.Random(0)
    yield "TX_START", b""
    for name in sorted({*wall_textures(art), *flats(art)}):
        if not name.startswith(FENCES):
            stored = np.frombuffer(archive.read(rng.choice(pictures)), np.uint8)
            picture = cv2.imdecode(stored, cv2.IMREAD_COLOR)
            picture = cv2.resize(picture, SIZE_PX, interpolation=cv2.INTER_AREA)
            yield name.decode(), cv2.imencode(".png", picture)[1].tobytes()
    yield "TX_END", b""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--archive", type=Path, default=ARCHIVE)
    flags = parser.parse_args()
    with zipfile.ZipFile(flags.archive) as archive:
        flags.out.write_bytes(wad_bytes(list(lumps(archive))))
