"""What an agent asks of the engine, beyond the picture and the buttons that all share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rig:
    keeps_weapon: bool = False  # the engine does not raise each weapon that we pick up
    hears: bool = False


PLAIN_RIG = Rig()
