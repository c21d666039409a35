"""The maps that measure strength, and so must never be trained on."""

import hashlib

from combobot.engine.files.wad import Wad
from combobot.support.files import sha256

VALIDATION_MAPS = tuple(f"map{number:02}" for number in range(4, 33, 4))  # of FreeDM
UNKNOWN_MAPS = ("map03", "map04", "map05")
WIDE_MAPS = ("map06", "map12", "map19", "map25", "map31")  # of Freedoom's second game

SHA256 = {
    "cig_with_unknown.wad": "cc2fb237d742575408a61aac5fd4183def1825d9eec22926e5a654f941b9fd82",
    "cig2017.wad": "8102d76b311a52e0bb755b3a9d8a4f15f8fa943b635d2e745faa5ed9044c8939",
    "dwango5.wad": "2b7658f126321fc2ccf953dbbe8d585b4162350080b9715b46fc617d32cdb13a",
    "ssl2.wad": "3a3165f3cc3e34ede782e2cb2e986802dba641a19ccf2bb8b65f60065f86a601",
}


def held_out_maps(wad: Wad) -> set[str]:
    """A WAD is known by its content or by its name, so neither renaming nor editing hides it."""
    digests = {sha256(wad.path), *(hashlib.sha256(w).hexdigest() for w in wad.inner_wads.values())}
    names = {name.lower() for name in (wad.path.name, *wad.inner_wads)}
    names |= {name for name, known in SHA256.items() if known in digests}
    if names & {"dwango5.wad", "ssl2.wad"}:
        return set(wad.maps)
    if names & {"cig_with_unknown.wad", "cig2017.wad"}:
        return set(UNKNOWN_MAPS)
    if "freedm.wad" in names or wad.has_lump("FREEDM"):
        return set(VALIDATION_MAPS)
    if "freedoom2.wad" in names or (wad.has_lump("FREEDOOM") and wad.has_lump("MAP01")):
        return set(WIDE_MAPS)
    return set()
