"""Team play for any policy: team-mates are told by their colour, and never fired at.

In team play the engine dyes each player's chest and thighs in the colour of their team.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.agent.vision.camera import locate
from combobot.world.controls import Controls, wrap_deg
from combobot.world.detections import Detection
from combobot.world.kinds import ENEMY
from combobot.world.observation import Frame
from combobot.world.scene import Enemy, Scene

# The part of a box that shows the colour, as shares of its size. Every visor above it is blue.
_CHEST_ROWS = (0.22, 0.7)
_CHEST_COLUMNS = (0.15, 0.85)
_TALLNESS = 1.8  # A whole player is at least this many times as tall as wide.
_CUT_OFF = 1.5
# For each team: the range of its hue in degrees, its least saturation and its least brightness.
_DYES = ((225, 255, 0.8, 16), (350, 370, 0.8, 24), (95, 135, 0.4, 16), (28, 62, 0.68, 44))
# Walls are often gold or green, so those colours are weaker evidence than blue and red.
_WEIGHTS = np.array((1.0, 1.0, 0.5, 0.3))
MIN_SHARE = 0.02  # With less of any team's colour in the chest, the player's side is unknown.
RIVAL_MARGIN = 1.5  # A rival's colour must outweigh ours by this factor.

REMEMBERED_TICS = 12  # A team-mate that the detector has missed is avoided for this long.
RADIUS_UNITS = 16.0
STEP_UNITS = 40.0  # A team-mate may run this far sideways before a bullet leaves.
BLAST_UNITS = 170.0
# How far each weapon's shots stray. Beside its ball, a BFG burns all that is ahead.
_SPREAD_DEG = {"super_shotgun": 12.0, "bfg": 60.0}
_USUAL_SPREAD_DEG = 6.0
_FLIGHT_DEG = {"rocket_launcher": 14.0, "plasma_rifle": 12.0}  # Slow shots can be walked into.


def dye_shares(frame: Frame, box: Detection) -> NDArray[np.float64]:
    """Return the weighted share of the chest's pixels that has each team's colour."""
    whole_height = max(box.height, _TALLNESS * box.width)  # A wide box shows only the upper body.
    if box.y + box.height >= len(frame) - 1:  # The legs of a near player are below the frame.
        whole_height = max(whole_height, _CUT_OFF * box.height)
    top, bottom = (box.y + min(share * whole_height, box.height) for share in _CHEST_ROWS)
    left, right = (box.x + share * box.width for share in _CHEST_COLUMNS)
    rows = slice(max(0, int(top)), max(0, math.ceil(bottom)))
    chest = frame[rows, max(0, int(left)) : max(0, math.ceil(right))]
    if not chest.size:
        return np.zeros(len(_DYES))
    hue, saturation, brightness = cv2.split(
        cv2.cvtColor(chest.astype(np.float32), cv2.COLOR_RGB2HSV)
    )
    shares = [
        np.mean(((hue - low) % 360 <= high - low) & (saturation >= vivid) & (brightness >= bright))
        for low, high, vivid, bright in _DYES
    ]
    return np.asarray(shares * _WEIGHTS)


def is_rival(frame: Frame, box: Detection, team: int) -> bool:
    """A player whose colour cannot be made out is no rival, because a mistake costs a frag."""
    shares = dye_shares(frame, box)
    theirs = np.delete(shares, team).max()
    return bool(theirs >= MIN_SHARE and theirs > RIVAL_MARGIN * shares[team])


class TeamPlay:
    """On each tic, pass the scene through `without_mates` and the controls through `hold_fire`."""

    def __init__(self, team: int) -> None:
        self._team = team
        self._mates: list[Enemy] = []

    def reset(self) -> None:
        self._mates = []

    def without_mates(self, scene: Scene, frame: Frame, boxes: Sequence[Detection]) -> Scene:
        players = (box for box in boxes if box.kind == ENEMY)
        mates = [locate(box) for box in players if not is_rival(frame, box, self._team)]
        self._mates += mates
        return replace(scene, enemies=tuple(one for one in scene.enemies if one not in mates))

    def hold_fire(self, scene: Scene, controls: Controls) -> Controls:
        for mate in self._mates:  # The engine turns before it fires.
            mate.bearing_deg = wrap_deg(mate.bearing_deg - controls.turn_deg)
            mate.unseen_tics += 1
        self._mates = [mate for mate in self._mates if mate.unseen_tics <= REMEMBERED_TICS]
        if controls.attack and any(_in_danger(mate, scene.known.weapon) for mate in self._mates):
            return replace(controls, attack=False)
        return controls


def _in_danger(mate: Enemy, weapon: str) -> bool:
    reach_units = RADIUS_UNITS + (BLAST_UNITS if weapon == "rocket_launcher" else STEP_UNITS)
    stray_deg = _SPREAD_DEG.get(weapon, _USUAL_SPREAD_DEG) + _FLIGHT_DEG.get(weapon, 0.0)
    width_deg = math.degrees(math.atan2(reach_units, mate.range_units))
    return abs(mate.bearing_deg) < stray_deg + width_deg
