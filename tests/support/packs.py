"""Map packs for tests, made of vizdoom's own maps."""

import zipfile

from builders import lumps_of, wad_bytes
from combobot.engine.files import assets

PATCH = """Patch File for DeHackEd v3.0
Doom version = 21
Patch format = 6

Misc 0
Initial Health = 77
"""


def one_map(name):
    """Return a WAD that holds cig.wad's map02 under this name."""
    lumps = lumps_of(assets.default_wad())
    start = [lump for lump, _ in lumps].index("MAP02")
    end = [lump for lump, _ in lumps].index("ENDMAP", start)
    return wad_bytes([(name, b""), *lumps[start + 1 : end + 1]])


def write_pk3(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def write_pack(folder):
    """Write a PK3 with map07 and map08, a WAD with map09, and a patch that gives 77 health."""
    members = {"maps/MAP07.wad": one_map("MAP01"), "inner.wad": one_map("MAP08"), "readme.txt": ""}
    (folder / "more.wad").write_bytes(one_map("MAP09"))
    (folder / "weak.deh").write_text(PATCH)
    return write_pk3(folder / "pack.pk3", members), folder / "more.wad", folder / "weak.deh"
