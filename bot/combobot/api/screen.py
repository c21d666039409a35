"""Turning a frame of the user's size and pixel format into the one that the agent reads."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.support.errors import BadInput
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, Frame

PIXEL_FORMATS = ("RGB24", "BGR24", "CRCGCB")


@dataclass(frozen=True)
class Screen:
    width: int
    height: int
    pixel_format: str

    def __post_init__(self) -> None:
        if self.pixel_format not in PIXEL_FORMATS:
            raise BadInput(
                f"the agent cannot read the screen format {self.pixel_format}: "
                f"choose {', '.join(PIXEL_FORMATS)}"
            )
        if 3 * self.width != 4 * self.height and 9 * self.width != 16 * self.height:
            raise BadInput(
                f"the agent reads a 4:3 or 16:9 screen, and {self.width}x{self.height} is neither"
            )

    def frame(self, buffer: NDArray[np.uint8]) -> Frame:
        """The engine shows the same height of the world at both shapes, and less width at 4:3.

        So a 4:3 picture is scaled to our height and centred, which keeps every bearing right.
        """
        if self.pixel_format == "CRCGCB":
            buffer = np.asarray(cv2.merge(list(buffer)))
        width = FRAME_HEIGHT * self.width // self.height
        # The networks learnt on the engine's unfiltered pixels, so nothing is smoothed here.
        picture = cv2.resize(buffer, (width, FRAME_HEIGHT), interpolation=cv2.INTER_NEAREST_EXACT)
        if self.pixel_format == "BGR24":
            picture = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
        margin = (FRAME_WIDTH - width) // 2
        return np.asarray(cv2.copyMakeBorder(picture, 0, 0, margin, margin, cv2.BORDER_REPLICATE))


OWN_SCREEN = Screen(FRAME_WIDTH, FRAME_HEIGHT, "RGB24")
